"""A subagent has no more than its parent, and can have less. These payloads are written from the agents' docs."""

import json

import pytest

from tests.support.chats import Chat
from tests.support.site import eventually, mode

TASK = {"prompt": "Look at it"}


@pytest.fixture(autouse=True)
def modes(site):
    site.settings("switch.timeout_seconds = 0.05")
    docs = mode("docs-writer", "read", ["edit", {"fileRegex": "^docs/"}], "command", name="Scribe")
    site.project_modes(mode("reviewer", "read", roleDefinition="You find faults."), docs)


def subagent(type, id="sub"):
    return {"agent_id": id, "agent_type": type}


def listed(site, *keys):
    return [tuple(agent[key] for key in keys) for agent in site.json("agents")["agents"]]


def test_type_that_is_a_slug_adds_that_mode_to_the_parents(site):
    chat, writer = Chat(site, agent="claude"), subagent("docs-writer")
    assert "^docs/" in chat.send(hook_event_name="SubagentStart", **writer)
    assert [chat.write(path, **writer) for path in ("docs/a.py", "a.md")] == [None, "deny"]
    assert "switch_mode" not in chat.said and chat.write("a.md") is None
    site.run("switch", "plan", "--agent", "one")
    assert [chat.write(path, **writer) for path in ("docs/a.py", "docs/a.md")] == ["deny", None]


@pytest.mark.parametrize(
    ("type", "expected"),
    [
        ("Docs_Writer", "deny"),
        ("Scribe", "deny"),
        ("Plan", "deny"),
        ("general-purpose", None),
        ("architect", None),
        ("triage", None),
    ],
)
def test_which_types_name_a_mode(site, type, expected):
    assert Chat(site, agent="claude").write("a.py", **subagent(type)) == expected


def test_type_never_widens(site):
    site.switch("plan")
    assert Chat(site, agent="claude").write("a.py", **subagent("yolo-mode")) == "deny"


def test_subagent_whose_mode_goes_can_only_read(site):
    chat = Chat(site, agent="claude")
    assert chat.write("docs/a.md", **subagent("docs-writer")) is None
    site.project_modes(mode("other", "read"))
    assert chat.write("docs/a.md", **subagent("docs-writer")) == "deny"


def test_subagent_of_a_subagent_keeps_its_limits(site):
    chat = Chat(site)
    assert chat.call("spawn_agent", {}, **subagent("reviewer")) is None
    assert chat.write("a.py", **subagent("default", "inner")) == "deny"
    assert chat.call("spawn_agent", {}) is None
    assert chat.write("a.py", **subagent("default", "other")) is None
    assert sorted(listed(site, "id", "parent")) == [
        ("one", None),
        ("one::inner", "one::sub"),
        ("one::other", "one"),
        ("one::sub", "one"),
    ]


def test_subagent_cannot_be_switched_and_its_calls_count_as_the_conversations(site):
    chat = Chat(site, id="conversation", agent="claude")
    chat.write("a.py", **subagent("reviewer", "helper"))
    refused = site.run("switch", "agent", "--agent", "helper")
    assert refused.returncode and "is a subagent" in refused.stderr
    assert [event["kind"] for event in site.json("log", "--agent", "ersation")["events"]] == [
        "agent",
        "denial",
    ]
    assert site.run("switch", "plan", "--agent", "claude").returncode == 0
    assert "- reviewer" in site.run("agents").stdout


def test_exception_and_approval_work_for_a_subagent(site):
    chat, writer = Chat(site), subagent("docs-writer")
    assert chat.write("a.py", **writer) == "deny"
    assert site.run("allow", chat.denial).returncode == 0
    assert [chat.write("a.py", **writer) for _ in range(2)] == [None, "deny"]
    site.settings("switch.timeout_seconds = 60")
    process = chat.begin("apply_patch", {"command": "*** Add File: docs/.mcp.json"}, **writer)
    eventually(lambda: site.json("approvals")["approvals"])
    assert listed(site, "status")[1] == ("waiting",)
    site.run("approve")
    assert process.stdout.read() == b""


@pytest.mark.parametrize(("agent", "tool"), [("cursor", "Task"), ("copilot", "Agent"), ("vscode", "Agent")])
def test_subagent_with_an_id_of_its_own_keeps_a_mode_that_its_parent_has_alone(site, agent, tool):
    parent, child, other = (Chat(site, id, agent=agent) for id in ("parent", "child", "other"))
    parent.event("start")
    site.run("switch", "plan", "--agent", "parent")
    parent.call(tool, TASK)
    assert "You plan work" in parent.said and "Look at it" in parent.said
    other.event("start")
    assert [chat.write("a.py") for chat in (child, other)] == ["deny", None]
    assert ("child", "parent", "plan") in listed(site, "id", "parent", "mode")
    site.run("switch", "agent", "--agent", "parent")
    assert child.write("a.py") is None


def test_conversation_that_is_taken_for_a_subagent_gains_nothing(site):
    site.switch("plan")
    parent = Chat(site, "parent", agent="cursor")
    parent.event("start")
    site.run("switch", "agent", "--agent", "parent")
    parent.call("Task", TASK)
    assert Chat(site, "stranger", agent="cursor").write("a.py") == "deny"
    assert ("stranger", "plan") in listed(site, "id", "mode")


def test_cursors_subagents_one_after_another_and_together(site):
    parent = Chat(site, "parent", agent="cursor")
    parent.event("start")

    def writes(id):
        return Chat(site, id, agent="cursor").write("a.py")

    parent.call("Task", TASK | {"subagent_type": "reviewer"})
    assert parent.send(hook_event_name="subagentStart", subagent_type="reviewer") == ""
    parent.call("Task", TASK | {"subagent_type": "generalPurpose"})
    assert [writes("first"), writes("second")] == ["deny", "deny"]
    parent.event("subagent-end", subagent_type="reviewer")
    parent.event("subagent-end", subagent_type="general-purpose")
    parent.call("Task", TASK | {"subagent_type": "generalPurpose"})
    assert [writes("third"), writes("first")] == [None, "deny"]
    assert ("second", "ended") in listed(site, "id", "status")


def test_copilots_background_subagent_is_held_after_its_call_has_returned(site):
    parent = Chat(site, "parent", agent="copilot")
    parent.event("start")
    task = TASK | {"agent_type": "reviewer", "mode": "background"}
    parent.call("Agent", task, tool_use_id=None)
    parent.event("after", tool_name="Agent", tool_input=task)
    parent.event("stop")
    assert Chat(site, "child", agent="copilot").write("a.py") == "deny"


@pytest.mark.parametrize(
    ("agent", "start", "type_key", "write", "path_key"),
    [
        ("gemini", "invoke_agent", "agent_name", "write_file", "file_path"),
        ("vscode", "runSubagent", "agentName", "create_file", "filePath"),
    ],
)
def test_subagent_that_calls_as_its_parent_does(site, agent, start, type_key, write, path_key):
    chat, task = Chat(site, agent=agent), TASK | {type_key: "reviewer"}
    chat.call(start, task, tool_use_id=None)
    reply = json.loads(chat.said)["hookSpecificOutput"]
    rewritten = reply.get("tool_input") or reply["updatedInput"]
    assert "You find faults." in rewritten["prompt"] and rewritten["prompt"].endswith("Look at it")
    assert chat.call(write, {path_key: "a.py"}) == "deny"
    chat.event("after", tool_name=start, tool_input=rewritten)
    assert chat.call(write, {path_key: "a.py"}) is None

    chat.call(start, task, tool_use_id=None)  # which the agent itself refuses
    chat.event("stop")
    assert chat.call(write, {path_key: "a.py"}) is None

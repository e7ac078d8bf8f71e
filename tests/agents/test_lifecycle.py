"""An agent's status, and the results of its calls. These payloads are written from the agents' docs."""

import json
import re
from pathlib import Path

import pytest

from lsp_server.agents import AGENTS
from lsp_server.conversations import roster
from lsp_server.model.tools import GROUPS
from tests.support.chats import Chat


def status(site):
    return site.json("agents")["agents"][0]["status"]


def results(site):
    calls = (event for event in site.json("log")["events"] if event["kind"] == "call")
    return [(call["result"], call["exitCode"]) for call in calls]


def test_status_through_a_conversation(site):
    chat, seen = Chat(site, agent="claude"), []
    for step, expected in [
        (lambda: chat.event("start"), "idle"),
        (lambda: chat.prompt("Go"), "working"),
        (lambda: chat.call("AskUserQuestion", {}), "waiting"),
        (lambda: chat.event("after", tool_name="AskUserQuestion"), "working"),
        (lambda: chat.write(".claude/agents/a.md"), "waiting"),
        (lambda: chat.call("Read", {"file_path": "a"}), "working"),
        (lambda: chat.event("waiting", notification_type="permission_prompt"), "waiting"),
        (lambda: chat.event("stop"), "idle"),
        (lambda: chat.event("waiting", notification_type="idle_prompt"), "idle"),
        (lambda: chat.event("end"), "ended"),
        (lambda: chat.event("start"), "idle"),
    ]:
        step()
        seen.append((status(site), expected))
    assert [found for found, _ in seen] == [expected for _, expected in seen]


@pytest.mark.parametrize("agent", ["claude", "copilot", "cursor", "vscode"])
def test_agent_that_has_ended_is_not_at_work(site, agent):
    chat = Chat(site, agent=agent)
    chat.event("turn", prompt="Go")
    site.run("switch", "yolo-mode", "--agent", "one")
    assert status(site) == "working" and "wider mode" in site.run("status").stdout
    assert chat.event("stop") == "" and status(site) == "idle"
    assert chat.event("end") == "" and status(site) == "ended"
    assert "wider mode" not in site.run("status").stdout and roster.at_work(site.workspace) == []


@pytest.mark.parametrize(
    ("agent", "tool", "event", "said", "expected"),
    [
        ("claude", "Bash", "PostToolUse", {"tool_response": {"stdout": "Exit code 7"}}, ("ran", None)),
        ("claude", "Bash", "PostToolUseFailure", {"error": "Exit code 3\nExit code 4"}, ("failed", 3)),
        ("claude", "Bash", "PostToolUseFailure", {"error": "Interrupted"}, ("failed", None)),
        (
            "copilot",
            "Bash",
            "PostToolUse",
            {"tool_result": {"text": "<exited with exit code 3>"}},
            ("failed", 3),
        ),
        ("cursor", "Shell", "postToolUse", {"tool_output": '{"exitCode":0,"stdout":""}'}, ("ran", 0)),
        ("cursor", "Shell", "postToolUseFailure", {"failure_type": "permission_denied"}, ("not-run", None)),
        ("vscode", "run_in_terminal", "PostToolUse", {"tool_response": "done"}, ("ran", None)),
        (
            "gemini",
            "run_shell_command",
            "AfterTool",
            {"tool_response": {"llmContent": "Output: x\nSignal: 9\nProcess Group PGID: 1"}},
            ("ran", None),
        ),
    ],
)
def test_result_of_a_command(site, agent, tool, event, said, expected):
    chat, call = Chat(site, agent=agent), {"tool_use_id": "1" if agent in ("claude", "cursor") else None}
    chat.call(tool, {"command": "make"}, **call)
    chat.call(tool, {"command": "make other"})
    chat.send(hook_event_name=event, tool_name=tool, tool_input={"command": "make"}, **call, **said)
    assert results(site) == [expected, (None, None)]
    chat.event("stop")
    assert results(site) == [expected, ("not-run", None)]
    assert site.run("log").stdout.endswith("but the agent did not run it\n")


def test_result_that_comes_after_the_turn_still_counts(site):
    chat = Chat(site)
    chat.call("Bash", {"command": "make"}, tool_use_id="1")
    chat.event("stop")
    chat.event("after", tool_name="Bash", tool_use_id="1")
    assert results(site) == [("ran", None)] and status(site) == "idle"


@pytest.mark.parametrize("agent", AGENTS.values(), ids=AGENTS)
def test_read_costs_no_second_hook_call(site, agent):
    def names(group):
        return [name for tool in GROUPS[group] for name in agent.tools.get(tool, "").split()]

    written = "".join(Path(path).read_text() for path in site.json("install", agent.name)["changed"])
    assert json.dumps(agent.reported_tools) in written
    assert [name for name in names("read") if re.search(agent.reported_tools, name)] == []
    assert all(re.search(agent.reported_tools, name) for name in names("edit") + names("command"))


def test_failure_at_the_end_of_a_turn_says_nothing(site):
    site.write(site.base / "file", "")
    chat = Chat(site, agent="claude", AGENT_MODES_HOME=str(site.base / "file/state"))
    assert chat.event("stop", agent_id=1) == ""
    assert "could not check" in chat.event("turn", agent_id=1)


@pytest.mark.parametrize("flags", [["gemini"], ["pi"], ["claude", "--shared"]])
def test_hook_that_is_installed_and_has_not_called(site, flags):
    assert "No agent is connected" in site.run("status").stdout
    site.run("install", *flags)
    assert f"installed for {flags[0]}, and has not been called here yet" in site.run("status").stdout
    assert f"installed for {flags[0]}" in site.run("agents").stdout

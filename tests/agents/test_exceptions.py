"""One exception instead of a whole mode, and the log of what agents did."""

import asyncio
import json
import re
import sys

import pytest

from lsp_server.approvals import answers, exceptions
from lsp_server.model.approvals import Answer
from lsp_server.policy.calls import Call
from lsp_server.store import events
from tests.agents.test_mcp import result, server
from tests.support.chats import Chat
from tests.support.site import edit, eventually, mode


@pytest.fixture
def chat(site):
    site.run("switch", "plan")
    return Chat(site)


def test_exactly_that_call_passes_once_for_that_agent(site, chat):
    assert chat.write("a.py") == "deny"
    assert site.json("allow")["id"] == chat.denial
    others = [chat.write("b.py"), chat.write("a.py", "other text"), Chat(site, "two").write("a.py")]
    assert others == ["deny"] * 3
    assert [chat.write("a.py"), chat.write("a.py")] == [None, "deny"]
    [passed] = [event for event in site.json("log")["events"] if event["kind"] == "call"]
    assert (passed["rule"], passed["paths"], passed["agent"]) == ("exception", ["a.py"], "one")


def test_two_hooks_on_one_call_share_the_exception(site, chat):
    site.run("install", "codex", "--shared")
    chat.write("a.py")
    site.run("allow", chat.denial)
    assert [chat.write("a.py", tool_use_id=id) for id in "aaab"] == [None, None, "deny", "deny"]


def test_call_id_that_is_used_again_is_another_call(site, chat):
    chat.write("a.py", tool_use_id="a")
    site.run("allow")
    assert [chat.write("a.py", tool_use_id="a") for _ in "12"] == [None, "deny"]
    assert [event["kind"] for event in site.json("log")["events"]].count("denial") == 2


def test_approval_does_not_pass_again_under_the_same_call_id(site):
    site.switch("review-edits")

    def approval_for(hook):
        return site.authorize(Call("write_to_file", ("a.py",)), tool_call_id="a", hook=hook).ticket.approval

    first = approval_for("codex")
    answers.answer(site.workspace, first, Answer(True))
    assert approval_for("claude") == first != approval_for("codex")


def test_exception_does_not_return_with_the_mode(site, chat):
    follower = Chat(site, "two", site.write("part/.roomodes", "customModes: []").parent)
    for each in (chat, follower):
        each.write("a.py")
        site.run("allow")
    site.switch("chat")
    site.switch("plan")
    assert [chat.write("a.py"), follower.write("a.py")] == ["deny", "deny"]


def test_exception_does_not_lift_a_later_deny(site, chat):
    chat.write("a.py")
    site.run("allow")
    site.settings('[deny]\nedit = ["a.py"]')
    assert chat.write("a.py") == "deny"


def test_mcp_calls_description_is_an_argument(site, chat):
    site.project_modes(mode("offline", "read"))
    site.switch("offline")

    def file_issue(text):
        return chat.call("mcp__tracker__create", {"title": "Typo", "description": text})

    assert file_issue("In the README") == "deny"
    site.run("allow")
    assert "In the README" in exceptions.find(site.workspace, chat.denial).preview.text
    assert [file_issue("Something else"), file_issue("In the README")] == ["deny", None]


@pytest.mark.parametrize(
    "call", [Call("write_to_file", (".roomodes",)), Call("execute_command", command="cp a .roomodes")]
)
def test_change_of_a_protected_file_is_never_remembered(site, call):
    ticket = site.authorize(call).ticket
    answers.answer(site.workspace, ticket.approval, Answer(True, remember=True))
    assert site.authorize(call).ticket


def test_remembered_edit_covers_no_other_text(site):
    site.switch("review-edits")

    def ask(text):
        return site.authorize(Call("write_to_file", ("a.py",)), input={"content": text})

    answers.answer(site.workspace, ask("one").ticket.approval, Answer(True, remember=True))
    assert ask("one").decision.decision == "allow" and ask("two").ticket


@pytest.mark.parametrize(
    ("text", "is_kept"), [('privacy_mode = "no_storage"', False), ("privacy_mode = ", True)]
)
def test_no_storage_erases_what_was_stored_before(site, chat, text, is_kept):
    chat.prompt("A secret_prompt")
    chat.write("secret_path.py")
    chat.write("secret_path.md")
    site.run("request-switch", "agent", "--reason", "secret_reason", "--timeout", "0")
    site.settings(text)
    assert site.run("log").returncode == 0
    stored = b"".join(path.read_bytes() for path in site.state.glob("state.db*"))
    assert (b"secret_" in stored) == is_kept


def test_exception_ends_with_the_mode(site, chat):
    chat.write("a.py")
    site.run("allow")
    denial = chat.denial
    site.run("switch", "chat")
    assert "mode has changed" in site.run("allow", denial).stderr
    assert chat.write("a.py") == "deny"


@pytest.mark.parametrize(
    "command",
    ["agent-modes switch agent", "apply_patch <<'E'\n*** Add File: a.py\nE\nagent-modes switch agent"],
)
@pytest.mark.posix
def test_self_approval_has_no_exception(site, chat, command):
    assert chat.shell(command) == "deny" and "request_exception" not in chat.said
    id = site.json("log")["events"][-1]["id"]
    assert [site.json("allow", *named)["error"]["code"] for named in ([], [id])] == ["unknown-denial"] * 2


def test_denial_names_the_narrowest_mode(site, chat):
    site.project_modes(mode("coder", "read", "edit", "command"), mode("tests", "read", edit("^tests/")))
    chat.write("tests/a.py")
    assert 'Mode \\"tests\\" would allow it' in chat.said


@pytest.mark.parametrize("privacy", ["unspecified", "no_storage"])
@pytest.mark.parametrize("approve", [True, False])
async def test_agent_asks_for_one(site, chat, client, privacy, approve):
    site.settings(f'privacy_mode = "{privacy}"')
    chat.prompt("A secret_prompt")
    chat.write("secret_path.py")
    arguments = {"id": chat.denial}
    async with server(site, site.root) as mcp:
        if privacy == "no_storage":
            assert (await mcp.call_tool("request_exception", arguments | {"call": "harmless"})).is_error
            reason = json.loads(chat.said)["hookSpecificOutput"]["permissionDecisionReason"]
            arguments["call"] = re.search('and call "(.*?)"', reason)[1]
        asking = asyncio.create_task(result(mcp, "request_exception", **arguments))
        approval = await client.next("modes/didRequestApproval")
        assert approval["grants"] == ["apply_patch secret_path.py"]
        await client.ask("answer", id=approval["id"], approve=approve)
        assert (await asking)["outcome"] == ("approved" if approve else "rejected")
    assert chat.write("secret_path.py") == (None if approve else "deny")
    stored = b"".join(path.read_bytes() for path in site.state.glob("state.db*"))
    assert (b"secret_" in stored) == (privacy != "no_storage")


async def test_an_agent_cannot_ask_for_anothers_denial(site, chat):
    chat.write("a.py")
    Chat(site, "two").prompt("Go")
    async with server(site, site.root) as mcp:
        reply = await mcp.call_tool("request_exception", {"id": chat.denial}, meta={"sessionId": "two"})
    assert reply.is_error and "another agent" in reply.content[0].text


@pytest.mark.posix
async def test_log(site, chat, client):
    chat.write("a.md")
    chat.shell("git status")
    chat.call("view_image", {"path": "a.png"})
    Chat(site, "two", AGENT_MODES_SESSION="side").write("a.py")
    chat.write("a.py")
    denial = await client.next("modes/didLog", lambda event: event["kind"] == "denial")
    assert (await client.ask("allowOnce", id=denial["id"]))["id"] == chat.denial

    def kinds(*flags):
        return [event["kind"] for event in site.json("log", *flags)["events"]]

    assert kinds("--agent", "one") == ["agent", "call", "call", "denial", "exception"]
    assert kinds("--session", "side") == ["agent", "call"]
    assert kinds("--since", "1h") == kinds() and kinds("--since", "2999-01-01") == []
    assert site.run("log", "--since", "soon").returncode == 2
    [last] = (await client.ask("log", agent="two", since="1d", limit=1))["events"]
    assert (last["tool"], last["decision"], last["agentName"]) == ("apply_patch", "allow", "codex")


def test_passed_calls_crowd_out_nothing(site, chat):
    database = site.workspace.database
    with database.writing():
        for _ in range(6_000):
            events.add(database, str(site.root), "default", 0, "call", {})
    kinds = [event.kind for event in site.workspace.events_after(0)]
    assert kinds[0] == "switch" and 5_000 <= kinds.count("call") <= 5_100


def test_notify_command_is_told_who_asks(site):
    note = site.home / "note"
    told = "(os.environ['AGENT_MODES_' + name] for name in sys.argv[2:5])"
    script = f"import os, sys; print(*{told}, file=open(sys.argv[1], 'w'), flush=True)"
    site.settings(
        f"notify_command = {json.dumps([sys.executable, '-c', script, str(note), 'AGENT', 'WORKSPACE', 'ID'])}"
    )
    site.ask("plan", "--asker", "bot")
    id = site.json("approvals")["approvals"][0]["id"]
    eventually(lambda: note.exists() and note.read_text() == f"bot {site.root} {id}\n")

"""Each agent can have a mode of its own."""

import asyncio
import sys

import pytest

from lsp_server.approvals import answers, switches
from lsp_server.conversations import registration, roster
from lsp_server.conversations.asker import Asker
from lsp_server.conversations.registration import Visit
from lsp_server.model.approvals import Answer
from tests.agents.test_mcp import result, server
from tests.support.chats import Chat
from tests.support.site import COMMAND

DAY = roster.IDLE_SECONDS + 1


@pytest.fixture
def two(site):
    site.run("switch", "plan")
    chats = Chat(site, "planner-1111"), Chat(site, "coder-2222")
    for chat in chats:
        chat.prompt(f"Be the\n{chat.id}")
        chat.prompt("A later prompt")
    return chats


def modes(site):
    return {agent["id"]: agent["mode"] for agent in site.json("agents")["agents"]}


def visit(site, id):
    """Make a hook's call on the test's clock, and return the agent's mode."""
    folder = str(site.root)
    workspace, seen = registration.register(
        site.workspace.process, Visit(id, "codex", "default", folder, folder, None)
    )
    return workspace.session(seen.session_in_force).mode.slug


def test_switch_one_and_then_all(site, two):
    planner, coder = two
    listed = site.json("agents")["agents"][0]
    assert (listed["name"], listed["title"], listed["folder"]) == (
        "codex",
        "Be the coder-2222",
        str(site.root),
    )
    assert "could be" in site.run("switch", "agent", "--agent", "codex").stderr
    assert site.json("switch", "agent", "--agent", "nobody")["error"]["code"] == "unknown-agent"

    assert "this agent alone" in site.run("switch", "agent", "--agent", "2222").stdout
    site.run("switch", "chat")
    assert [planner.write("a.md"), coder.write("a.py")] == ["deny", None]
    assert 'der-2222 is in "agent"' in site.run("status").stdout
    assert "You are a software engineer" in coder.prompt("Go on")

    named = Chat(site, "named", AGENT_MODES_SESSION="side")
    named.prompt("Go")
    site.run("switch", "plan", "--all")
    assert set(modes(site).values()) == {"plan"}
    assert [each["session"] for each in site.json("sessions")["sessions"]] == ["default", "side"]


@pytest.mark.parametrize(("only", "planners"), [(True, "plan"), (False, "agent")])
async def test_approving_one_of_two(site, two, client, only, planners):
    _, coder = two
    coder.call("mcp__agent_modes__switch_mode", {"mode": "agent"})
    async with server(site, site.root) as mcp:
        asking = asyncio.create_task(result(mcp, "switch_mode", mode="agent"))
        approval = await client.next("modes/didRequestApproval")
        assert (approval["agent"], approval["choices"][0]["only"]) == ("coder-2222", True)
        assert "also reaches codex ner-1111" in approval["prompt"][2]["text"]
        await client.ask("answer", id=approval["id"], approve=True, only=only)
        reply = await asking
    assert reply["mode"] == "agent" and "software engineer" in reply["instructions"]
    expected = {"planner-1111": planners, "coder-2222": "agent"}
    await client.next(
        "modes/didChangeAgents",
        lambda told: {each["id"]: each["mode"] for each in told["agents"]} == expected,
    )


def test_two_agents_of_one_kind_do_not_overtake_each_other(site, two):
    for chat in two:
        switches.open_switch(Asker(site.workspace, "default", "codex", conversation=chat.id), "agent", None)
    first, _ = site.workspace.pending()
    answers.answer(site.workspace, first.id, Answer(True, only=True))
    assert [each.conversation for each in site.workspace.pending()] == ["coder-2222"]


def test_only_needs_an_agent_and_leaves_the_request_open(site):
    site.ask("plan")
    assert site.json("approve", "--only")["error"]["code"] == "unknown-agent"
    assert site.json("approve") == {"outcome": "approved"}


def test_approve_narrower(site):
    def asked(slug, id="a"):
        opened = switches.open_switch(Asker(site.workspace, "default", "codex", conversation=id), slug, None)
        return getattr(opened, "outcome", "asked")

    visit(site, "a")
    assert asked("plan") == "asked"
    site.settings("[switch]\napprove_narrower = true")
    assert [asked("review-edits"), asked("debug")] == ["approved", "asked"]  # it would stop asking
    site.switch("agent")
    assert [asked("plan"), asked("agent")] == ["approved", "asked"]
    visit(site, "b")
    assert asked("chat") == "approved" and (visit(site, "a"), visit(site, "b")) == ("chat", "plan")


@pytest.mark.parametrize(("own", "shared", "later"), [("agent", "plan", "plan"), ("plan", "agent", "plan")])
def test_idle_session_expires_and_widens_nothing(site, own, shared, later):
    site.switch(shared)
    visit(site, "a")
    site.run("switch", own, "--agent", "a")
    assert len(roster.sessions_in_use(site.workspace)) == 2
    site.now += 2 * DAY
    assert len(roster.sessions_in_use(site.workspace)) == 1 and roster.recent(site.workspace) == []
    assert visit(site, "a") == later


def test_exec(site):
    inside = site.run("exec", "--mode", "plan", "--", COMMAND, "can", "write_to_file", "--path", "a.py")
    assert (inside.returncode, site.json("status")["mode"]["slug"]) == (1, "agent")
    assert site.run("exec", "--mode", "plan", "--", sys.executable, "-c", "exit(7)").returncode == 7
    assert site.run("exec", "--mode", "nonsense", "--", sys.executable, "-V").stdout == ""
    # In a workspace that knows nothing of its mode, it can only read.
    elsewhere = ["can", "write_to_file", "--path", "a.md", "--workspace", site.home]
    assert site.run("exec", "--mode", "plan", "--", COMMAND, *elsewhere).returncode == 1


@pytest.mark.parametrize("command", ["agent-modes exec --mode agent -- sh", "uvx agent-modes allow 3"])
def test_an_agent_may_not_use_the_users_controls(site, command):
    assert site.verdict("execute_command", command=command) == "deny self-approval"


def test_shared_server_never_passes_on_a_terminals_session(site):
    path = f"{site.home}/.codex/packages/app-server-daemon/bin:{site.environment['PATH']}"
    chat = Chat(site, PATH=path, AGENT_MODES_SESSION="first")
    assert chat.write("a.py") == "deny" and "daemon stop" in chat.said
    assert Chat(site, "other", PATH=path).write("a.py") is None

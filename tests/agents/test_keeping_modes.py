"""A conversation keeps its limits, and its calls to our MCP server stay its own."""

import sqlite3
from contextlib import closing

import pytest

from lsp_server.conversations import mcp_callers, own_modes, registration
from lsp_server.conversations.registration import Visit
from tests.support.chats import Chat


def mode_after_visit(site, session, id="one"):
    visit = Visit(id, "codex", session, str(site.root), str(site.root), None)
    workspace, conversation = registration.register(site.workspace.process, visit)
    return workspace.session(conversation.session_in_force).mode.slug


def test_first_call_while_the_store_is_busy(site):
    site.switch("plan")
    chat = Chat(site)
    with closing(sqlite3.connect(site.state / "state.db", isolation_level=None)) as store:
        store.execute("BEGIN IMMEDIATE")
        assert chat.write("a.py") == "deny"
    chat.folder = site.home
    assert chat.write("a.py") == "deny"
    assert list((site.state / "first-calls").iterdir()) == []


@pytest.mark.parametrize(
    ("started_in", "shared", "resumed_in"), [("plan", "agent", "plan"), ("yolo-mode", "plan", "plan")]
)
def test_conversation_that_returns_without_exec_gains_nothing(site, started_in, shared, resumed_in):
    site.switch(shared)
    assert mode_after_visit(site, own_modes.begin_for_exec(site.workspace, started_in).name) == started_in
    assert [mode_after_visit(site, "default") for _ in "ab"] == [resumed_in] * 2
    assert mode_after_visit(site, own_modes.begin_for_exec(site.workspace, "chat").name) == "chat"


def test_conversation_that_returns_without_its_named_session(site):
    site.workspace.switch("side", "plan")
    assert [mode_after_visit(site, name) for name in ("side", "default")] == ["plan", "plan"]
    own_modes.switch_agent(site.workspace, "one", "debug")
    assert site.workspace.session("side").mode.slug == "plan"


def test_announced_call_is_not_given_to_another_projects_server(site):
    host, other = site.workspace.process, site.write(site.base / "other/.roomodes", "customModes: []").parent
    visit = Visit("one", "codex", "default", str(site.root), str(site.root), None)
    mcp_callers.announce_call(*registration.register(host, visit), "switch_mode", {"mode": "agent"})

    def caller_at(folder):
        served = registration.home_of(host, str(folder), "default")
        return mcp_callers.caller_of(host, None, "switch_mode", {"mode": "agent"}, served).id

    assert [caller_at(folder) for folder in (other, site.root, site.root)] == [None, "one", None]


@pytest.mark.posix
def test_agent_of_an_archived_run_is_not_listed_and_gains_nothing(site, runs):
    runs.use_fake()
    id = runs.finished("true", "--mode", "plan")
    chat = Chat(site, folder=runs.until(id, "finished"))
    assert chat.write("a.py") == "deny" and len(site.json("agents")["agents"]) == 1
    runs.do("archive", id)
    assert site.json("agents")["agents"] == []
    chat.folder = site.root
    assert chat.write("a.py") == "deny"

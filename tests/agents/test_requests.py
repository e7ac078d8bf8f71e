"""Requests while several agents are at work, and while the user is away."""

import json

import pytest

from lsp_server.approvals import missed as missed_requests
from lsp_server.approvals import switches
from lsp_server.conversations.asker import Asker
from lsp_server.model.approvals import Answer
from tests.support.chats import Chat
from tests.support.site import commit_all, edit, eventually, mode, worktree


@pytest.fixture
def three(site):
    site.switch("plan")
    chats = [Chat(site, id) for id in ("one", "two", "three")]
    for chat in chats:
        chat.prompt(f"Task {chat.id}")
    return chats


def ask(site, id, slug, seconds=600, folder=None):
    asker = Asker(site.open(folder), "default", "codex", timeout_seconds=seconds, conversation=id)
    return switches.open_switch(asker, slug, "To mend it").approval


def modes(site):
    return {agent["id"]: agent["mode"] for agent in site.json("agents")["agents"]}


def missed(site):
    return site.json("approvals")["missed"]


def test_a_yes_is_for_the_asker_and_one_action_rejoins(site, three):
    narrow = ask(site, "two", "chat")
    said = site.run("approve", ask(site, "one", "agent")).stdout
    assert modes(site) == {"one": "agent", "two": "plan", "three": "plan"}
    assert 'for codex on "Task one" alone' in said and "agent (own)" in site.run("agents").stdout
    assert [each["id"] for each in site.json("approvals")["approvals"]] == [narrow]
    site.run("rejoin", "one")
    assert three[0].write("a.py") == "deny" and "(own)" not in site.run("agents").stdout
    assert "no mode of its own" in site.run("rejoin", "one").stderr


def test_the_wide_yes_names_whom_it_reaches(site, three):
    ask(site, "one", "agent")
    assert "One for all also reaches codex" in site.run("approvals").stdout
    said = site.run("approve", "--all").stdout
    assert "codex two" in said and "codex three" in said and set(modes(site).values()) == {"agent"}


def test_an_agent_that_starts_after_the_request_gains_nothing(site):
    site.switch("plan")
    Chat(site, "one").prompt("Go")
    ask(site, "one", "agent")
    Chat(site, "two").prompt("Go")
    site.run("approve")
    assert modes(site) == {"one": "agent", "two": "plan"}


def test_an_agent_that_exec_started_can_rejoin_and_leave_again(site):
    site.switch("plan")
    own = site.workspace.begin_session("exec-0123abcd", "agent").name
    chat = Chat(site, AGENT_MODES_SESSION=own)
    assert chat.write("a.py") is None
    site.run("rejoin", "one")
    assert chat.write("a.py") == "deny"
    site.run("switch", "debug", "--agent", "one")
    assert (modes(site), site.session.mode.slug) == ({"one": "debug"}, "plan")


def test_a_worktrees_missed_request_waits_and_is_granted_later(site):
    site.write("README.md", "")
    commit_all(site.root)
    site.switch("plan")
    chat = Chat(site, "one", tree := worktree(site.root, site.root / "trees/fix"))
    chat.prompt("Go")
    id = ask(site, "one", "agent", seconds=0, folder=tree)
    [listed] = missed(site)
    assert (listed["id"], listed["who"], listed["reason"]) == (id, "codex in fix", "To mend it")
    assert "every agent in trees/fix" in site.run("approvals").stdout
    assert "[missed agent]" in site.run("status", "--short").stdout
    late = site.run("approve", id)
    assert late.returncode == 1 and "--missed" in late.stdout and chat.write("a.py") == "deny"

    assert site.run("approve", "--missed").returncode == 0
    assert "granted your request" in chat.prompt("Go on") and chat.write("a.py") is None
    assert missed(site) == [] and site.session.mode.slug == "plan"
    assert "ended: timeout (codex asked to switch to Agent)" in site.run("log").stdout


def test_hours_later_a_grant_is_still_for_the_asker_alone(site, three):
    first, second = (ask(site, id, "agent", seconds=0) for id in ("one", "two"))
    site.now += 5 * 3600

    missed_requests.answer(site.workspace, first, Answer(True))
    assert modes(site) == {"one": "agent", "two": "plan", "three": "plan"}
    assert [each["id"] for each in missed(site)] == [second]


@pytest.mark.parametrize(
    "event",
    [
        lambda site: site.run("reject", "--missed"),
        lambda site: site.switch("chat"),
        lambda site: site.run("switch", "chat", "--agent", "one"),
        lambda site: site.global_modes(mode("docs", "read", "edit")),
        lambda site: site.settings('switch.never = ["plan->docs"]'),
        lambda site: ask(site, "one", "debug"),
    ],
    ids=["dismissed", "switch", "own mode", "redefined", "forbidden", "asked again"],
)
def test_a_missed_request_goes_out_of_date(site, three, event):
    site.global_modes(mode("docs", "read", edit("^docs/")))
    id = ask(site, "one", "docs", seconds=0)
    assert len(missed(site)) == 1
    event(site)
    assert missed(site) == [] and site.run("approve", "--missed", id).returncode == 1


def test_a_missed_call_is_shown_and_allowed_once(site):
    site.settings("switch.timeout_seconds = 0.1")
    chat = Chat(site)
    assert [chat.write(".roomodes", "new text") for _ in "12"] == ["deny"] * 2
    [listed] = missed(site)
    assert "+new text" in listed["preview"]["text"]
    site.run("approve", "--missed")
    assert "lets you edit" in chat.prompt("Go on")
    assert [chat.write(".roomodes", "new text") for _ in "12"] == [None, "deny"]


def test_without_storage_a_missed_switch_keeps_no_words(site):
    site.settings('privacy_mode = "no_storage"')
    site.run("request-switch", "plan", "--timeout", "0", "--reason", "private")
    assert [each["title"] for each in missed(site)] == ["Switch to plan?"]
    assert "private" not in json.dumps(missed(site))


def test_an_approval_offers_the_whole_mcp_server_to_that_agent(site, three):
    site.settings("switch.timeout_seconds = 600")
    waiting = three[0].begin("mcp__docs__search", {})
    eventually(lambda: "approve --server" in site.run("approvals").stdout)
    site.run("approve", "--server")
    assert b"deny" not in waiting.stdout.read()
    site.settings("switch.timeout_seconds = 0.1")
    assert three[0].call("mcp__docs__fetch", {}) is None
    assert [three[0].call("mcp__other__fetch", {}), three[1].call("mcp__docs__fetch", {})] == ["deny"] * 2
    [grant] = site.json("allow", "--list")["grants"]
    assert 'any tool of "docs"' in grant["text"]
    site.run("allow", "--revoke", grant["id"])
    assert three[0].call("mcp__docs__fetch", {}) == "deny"

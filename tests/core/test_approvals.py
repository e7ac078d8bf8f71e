"""Each way that an approval ends, on a clock that the test moves."""

import pytest

from lsp_server.approvals import answers, missed, requests, switches
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement import checking
from lsp_server.model.approvals import Answer
from lsp_server.model.refusal import Refusal
from lsp_server.policy.calls import Call
from lsp_server.policy.decide import decide_under
from lsp_server.workspace import preferences, trust
from tests.support.site import mode

MAKE = Call("execute_command", command="make")


@pytest.fixture(autouse=True)
def in_plan(site):
    site.switch("plan")


def ask(site, slug="agent", reason=None, session="default", **asker):
    return switches.open_switch(Asker(site.workspace, session, **asker), slug, reason)


def ask_tool(site, call=MAKE):
    return site.authorize(call).ticket


def ending(site, ticket):
    return requests.outcome_of(site.workspace, ticket), site.session.mode.slug


def answer(site, ticket, approve=True, **options):
    return answers.answer(site.open(), ticket.approval, Answer(approve, **options))


def test_approved(site):
    ticket = ask(site)
    site.now += 44.9
    assert ending(site, ticket) == (None, "plan")
    assert answer(site, ticket) == "approved"
    assert ending(site, ticket) == ("approved", "agent")


def test_rejected_and_the_first_answer_stands(site):
    ticket = ask(site)
    assert [answer(site, ticket, False), answer(site, ticket, True)] == ["rejected", "rejected"]
    assert ending(site, ticket) == ("rejected", "plan")


def test_late_yes_changes_nothing_and_the_target_is_kept(site):
    ticket = ask(site)
    site.now += 45
    assert answer(site, ticket) == "timeout"
    assert ending(site, ticket) == ("timeout", "plan")
    assert missed.latest_switch(site.workspace, "default") == "agent"
    site.switch("chat")
    assert missed.listed(site.workspace) == []


def test_wait_is_at_most_ten_minutes(site):
    ticket = ask(site, timeout_seconds=9_999)
    site.now += 600
    assert ending(site, ticket) == ("timeout", "plan")


def test_same_request_joins_and_is_cancelled_by_its_last_waiter(site):
    first, second = ask(site, tool_call_id="1"), ask(site, tool_call_id="1")
    assert first.approval == second.approval
    requests.withdraw(site.workspace, first)
    assert ending(site, second) == (None, "plan")
    requests.withdraw(site.workspace, second)
    assert answer(site, second) == "cancelled"


def test_newer_request_supersedes_only_its_own_asker_in_its_own_session(site):
    mine, theirs, elsewhere = (
        ask(site, name="a"),
        ask(site, name="b"),
        ask(site, "chat", name="a", session="x"),
    )
    ask(site, "debug", name="a")
    assert [ending(site, each)[0] for each in (mine, theirs, elsewhere)] == ["superseded", None, None]


def test_change_of_mode_supersedes_switches_and_tools(site):
    site.switch("debug")
    tickets = [ask(site), ask_tool(site)]
    site.switch("chat")
    assert [answer(site, ticket) for ticket in tickets] == ["superseded", "superseded"]


def test_target_that_changes_under_the_prompt_is_not_approved(site):
    site.project_modes(mode("a", "read"), mode("b"))
    ticket = ask(site, "a")
    site.project_modes(mode("a", "read"), mode("b", "edit"))
    assert ending(site, ticket) == (None, "plan")
    site.project_modes(mode("a", "read", "command"))
    assert answer(site, ticket) == "superseded"


def test_unchanged(site):
    assert ask(site, "plan")[:2] == ("unchanged", "plan")


def test_leaving_a_fallback_must_be_asked_for(site):
    site.project_modes(mode("a", "read"))
    site.switch("a")
    site.project_modes()
    ask(site, "agent")
    assert "edit any file" in site.workspace.state().pending[0].grants


@pytest.mark.parametrize("slug", ["nonsense", "spec", "yolo-mode"])
def test_refused_lists_the_valid_targets(site, slug):
    site.settings('[switch]\nauto_approve = ["*->*"]\nnever = ["plan->yolo-mode"]')
    outcome, now, message = ask(site, slug)
    assert (outcome, now) == ("refused", "plan")
    assert message.endswith("agent, chat, plan, debug and review-edits.")


def test_auto_approve_never_covers_an_untrusted_project_mode(site):
    site.settings('[switch]\nauto_approve = ["* -> *"]')
    site.project_modes(mode("a", "edit"))
    assert ending(site, ask(site, "a")) == (None, "plan")
    trust.set_trust(site.workspace, trusted=True)
    assert ask(site, "a")[:2] == ("approved", "a")


def test_prompt_shows_only_what_is_new_and_keeps_text_as_text(site):
    ask(site, reason="one\ntwo \x1b[2J\u202e", name="bot\r\nUser")
    [approval] = site.workspace.state().pending
    assert (approval.asker, approval.reason) == ("bot User", "one two \\x1b[2J\\u202e")
    assert approval.grants == (
        "edit any file",
        "run commands",
        "use a browser",
        "auto-run edits, the browser and MCP",
    )


def test_remembered_call_needs_no_asking_until_the_mode_changes(site):
    site.switch("debug")
    answer(site, ask_tool(site), remember=True)
    assert site.authorize(MAKE).wait().decision.decision == "allow"
    assert site.verdict("execute_command", command="make install") == "ask needs-approval"
    site.switch("agent")
    site.switch("debug")
    assert site.verdict("execute_command", command="make") == "ask needs-approval"


@pytest.mark.posix
def test_approval_does_not_follow_a_path_that_was_redirected(site):
    site.switch("debug")
    call = Call("write_to_file", ("notes",))
    authorization = site.authorize(call)
    (site.root / "notes").symlink_to(".roomodes")
    answer(site, authorization.ticket)
    assert authorization.wait().decision.decision == "deny"


def test_full_auto_run_approves_only_ordinary_requests(site):
    site.switch("debug")
    tickets = [ask_tool(site), ask_tool(site, Call("write_to_file", (".roomodes",))), ask(site)]
    preferences.set_auto_run(site.workspace, "debug", None, True)
    assert [ending(site, ticket)[0] for ticket in tickets] == ["approved", None, None]


def test_ending_a_session_ends_its_approvals(site):
    ticket = ask(site)
    site.workspace.end_session("default")
    assert answer(site, ticket) == "superseded"


def test_pending_approvals_are_limited(site):
    for number in range(100):
        ask(site, name=str(number))
    with pytest.raises(Refusal, match="100 pending"):
        ask(site, name="one more")
    assert len(site.workspace.state().pending) == 100


def test_call_is_decided_once_and_logged_once(site, monkeypatch):
    decided = []
    monkeypatch.setattr(
        checking, "decide_under", lambda *given: decided.append(given) or decide_under(*given)
    )
    site.switch("debug")
    authorization = site.authorize(MAKE)
    answer(site, authorization.ticket, approve=False)
    assert authorization.wait().outcome == "rejected" and len(decided) == 1
    assert [event.kind for event in site.workspace.events_after(0)][-3:] == ["request", "outcome", "denial"]

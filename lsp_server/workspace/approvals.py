"""The SWITCH_MODE tool, and tool calls that need the user's approval: opening a request, and answering it.

`timeouts` ends a request that gets no answer, and `waiting` is the asker's side.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server import store
from lsp_server.model import limits
from lsp_server.model.approvals import Approval, ApprovalKind, Outcome, Preview
from lsp_server.model.askers import Asker
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.denials import Denial
from lsp_server.model.grants import gained, is_wider
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.rules import Rule
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line, quoted
from lsp_server.policy.calls import Call, Decision, describe
from lsp_server.system import disk
from lsp_server.system.notify import notify
from lsp_server.workspace import answers, calls, decisions, exceptions, own_modes, roster, sessions, timeouts
from lsp_server.workspace.calls import SHOWN_AT_MOST
from lsp_server.workspace.previews import preview_of
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

_TOLD_TO_THE_ASKER: dict[Outcome, str] = {
    "approved": "The user approved.",
    "rejected": "The user said no.",
    "timeout": "The user did not answer in time.",
    "cancelled": "The request was cancelled.",
    "superseded": "The request was overtaken by a newer one, or by a change of mode.",
    "unchanged": "Nothing needed to change.",
}


class Ticket(NamedTuple):
    """One asker's place in the wait for an approval."""

    approval: str
    waiter: int


class SwitchResult(NamedTuple):
    outcome: Outcome
    mode: str
    message: str


class _Question(NamedTuple):
    """What the user is asked. The fields are those of an `Approval`."""

    kind: ApprovalKind
    title: str
    reason: str
    grants: tuple[str, ...]
    subject: str
    basis: str
    rule: Rule | None = None
    others: tuple[str, ...] = ()
    denial: int | None = None
    preview: Preview | None = None
    visited: str | None = None


def open_switch(
    workspace: Workspace, name: str, slug: str, reason: str | None, asker: Asker
) -> SwitchResult | Ticket:
    """Put an agent's SWITCH_MODE to the user. Return a ticket to wait with, or the result if nobody needs asking."""
    workspace.session(name)
    with workspace.changing() as state:
        session, key = workspace.session(name), _request_key(asker, name, slug, reason)
        if ticket := _join(state, key):
            return ticket
        for earlier in state.pending:
            is_theirs = (earlier.asker, earlier.conversation) == (asker.shown, asker.conversation)
            if earlier.kind == "switch" and earlier.session == name and is_theirs:
                timeouts.end(state, earlier, "superseded")
        if slug == session.mode.slug and not (session.fell_back_from or session.retained):
            return switch_result(workspace, name, asker, "unchanged")
        if obstacle := _obstacle(state, session, slug):
            message = f"Cannot switch to {quoted(slug)}: {obstacle}. {state.catalog.offer(session.chosen)}"
            return SwitchResult("refused", session.mode.slug, message)
        target = state.catalog.require(slug)
        others = roster.others_at_work(workspace, name, but=asker.conversation)
        is_narrower = state.settings.approve_narrower and not is_wider(with_ceiling(target), session.deciders)
        is_listed = target.trusted and state.settings.approves_switch(session.chosen, slug)
        if is_listed or (is_narrower and not others):
            sessions.enter(state, session, target, "agent", asker.shown, asker.conversation)
        elif is_narrower and (
            conversation := store.conversations.get(state.database, asker.conversation or "")
        ):
            own_modes.enter_alone(workspace, conversation, target, "agent")  # nobody asked to stop the others
        else:
            question = _about_switch(session, target, reason)._replace(
                others=tuple(each.label for each in others)
            )
            return _open(state, name, asker, question, key)
        return SwitchResult("approved", slug, f"The user's settings allow it. The mode is {quoted(slug)}.")


def switch_result(workspace: Workspace, name: str, asker: Asker, outcome: Outcome) -> SwitchResult:
    slug = session_of(workspace, name, asker).mode.slug
    return SwitchResult(outcome, slug, f"{_TOLD_TO_THE_ASKER[outcome]} The mode is {quoted(slug)}.")


def session_of(workspace: Workspace, name: str, asker: Asker) -> Session:
    """Return the asker's session. That was `name`, but an answer may since have given it one of its own."""
    conversation = store.conversations.get(workspace.database, asker.conversation or "")
    return workspace.session(conversation.session_in_force if conversation else name)


def open_tool(workspace: Workspace, name: str, call: Call, asker: Asker) -> Decision | Ticket:
    """Put a tool call to the user. Return a ticket to wait with, or the decision if nobody needs asking."""
    workspace.session(name)
    with workspace.changing() as state:
        session = workspace.session(name)
        decision = calls.rule_on(workspace, session, call, asker).decision
        if decision.decision == "allow":
            calls.log_outcome(workspace, name, call, decision, asker)
        if decision.decision != "ask":
            return decision
        question = _about_call(workspace, session, call, decision, asker)
        key = _request_key(asker, name, decisions.call_key(workspace, session, call, asker))
        if not (key and asker.hook):
            return _join(state, key) or _open(state, name, asker, question, key)
        shared = answers.claim(state, key, asker.hook)
        if ticket := _join(state, key):
            return ticket
        if shared:
            return Ticket(shared.removeprefix("approval "), waiter=0)
        ticket = _open(state, name, asker, question, key)
        deadline = timeouts.deadline(state, asker.timeout_seconds)
        answers.share(state, key, f"approval {ticket.approval}", asker.hook, after=deadline.at)
        return ticket


def open_exception(
    workspace: Workspace, id: str, reason: str | None, asker: Asker, shown: str = ""
) -> Ticket:
    """Ask the user to let a denied call pass once. If its text was not stored, the asker gives that as `shown`."""
    denial = exceptions.find(workspace, id)
    if denial.workspace != workspace.root or (
        asker.conversation and asker.conversation != denial.conversation
    ):
        raise Refusal("unknown-denial", f"Denial {denial.id} is another agent's.")
    if not denial.shown and disk.digest(shown.encode()) != denial.witness:
        raise Refusal(
            "unknown-denial", "The call's text is not stored. Give it as `call`, exactly as the denial did."
        )
    with workspace.changing() as state:
        exceptions.require_current(state, denial)
        asker = asker._replace(name=denial.asker, conversation=denial.conversation)
        question = _about_denial(denial, denial.shown or shown, reason)
        key = f"exception {denial.id}"
        return _join(state, key) or _open(state, denial.session, asker, question, key)


def exception_message(outcome: Outcome) -> str:
    if outcome == "approved":
        return "The user approved. Make exactly the same call again now. It passes once."
    return f"{_TOLD_TO_THE_ASKER[outcome]} The call stays denied."


def tool_result(
    workspace: Workspace, name: str, call: Call, asker: Asker, ticket: Ticket, outcome: Outcome
) -> Decision:
    """Decide a call whose approval has ended. By now a path may lead elsewhere, or a setting forbid it."""
    session = workspace.session(name)
    decision = decisions.check(workspace, session, call, asker)
    if decision.decision == "deny" and decision.rule != "unknown-tool":
        return decision
    approval = find(workspace, ticket.approval)
    rule = (approval and approval.rule) or decision.rule
    decision = decision._replace(rule=rule, visited=approval and approval.visited)
    subject = decisions.grant_key(workspace, session, call, asker, decision)
    if outcome == "approved" and (approval is None or approval.subject != subject):
        outcome = "superseded"
    if outcome == "approved":
        return decisions.granted(decision, rule, f"The user approved {describe(call)}.")
    reason = f"Not allowed: {describe(call)}. {_TOLD_TO_THE_ASKER[outcome]}"
    return Decision("deny", rule, reason, decision.mode, visited=decision.visited)


def answer(
    workspace: Workspace, id: str, *, approve: bool, remember: bool = False, only: bool = False
) -> Outcome:
    """Give the user's answer. Return how the approval really ended, which for a late answer is something else.

    With `only`, a switch is for the asker alone.
    """
    found = find(workspace, id)
    if found is None:
        raise Refusal("unknown-approval", f"There is no approval {quoted(id)} in this workspace.")
    workspace = workspace.open_root(found.workspace)
    with workspace.changing() as state:
        approval = find(workspace, id) or found
        if approval.outcome:
            return approval.outcome
        if not approve:
            timeouts.end(state, approval, "rejected")
            return "rejected"
        timeouts.end(state, approval, "approved")
        if approval.kind == "switch":
            _make_switch(workspace, approval, only=only)
        elif approval.denial:
            exceptions.grant(state, exceptions.find(workspace, str(approval.denial)))
        elif remember or approval.rule == "other-checkout":
            store.sessions.remember(state.database, state.root, approval.session, approval.subject)
        return "approved"


def _make_switch(workspace: Workspace, approval: Approval, *, only: bool) -> None:
    state, session = workspace.state(), workspace.session(approval.session)
    target = state.catalog.require(approval.subject)
    if not only:
        sessions.enter(state, session, target, "agent", approval.asker, approval.conversation)
    elif conversation := store.conversations.get(state.database, approval.conversation or ""):
        own_modes.enter_alone(workspace, conversation, target, "agent")
    else:
        why = "That request did not come from an agent's conversation, so it cannot be granted to one alone."
        raise Refusal("unknown-agent", why)


def outcome_of(workspace: Workspace, ticket: Ticket) -> Outcome | None:
    """Return how an approval has ended, or None while it is pending."""
    if any(approval.id == ticket.approval for approval in workspace.state().pending):
        return None
    approval = find(workspace, ticket.approval)
    return approval.outcome if approval else "cancelled"


def withdraw(workspace: Workspace, ticket: Ticket) -> None:
    """Stop waiting. An approval is cancelled once nobody waits for it."""
    with workspace.changing():
        store.approvals.remove_waiter(workspace.database, ticket.waiter)
        workspace.state()  # catches up with that


def find(workspace: Workspace, id: str) -> Approval | None:
    """Find an approval that this workspace shows."""
    approval = store.approvals.get(workspace.database, id)
    return approval if approval and workspace.shows(approval) else None


def only_pending(workspaces: Sequence[Workspace]) -> Approval:
    """Return the approval that an answer without an id is meant for."""
    pending = list({each.id: each for workspace in workspaces for each in workspace.pending()}.values())
    if not pending:
        raise Refusal("unknown-approval", "No request is waiting.")
    if len(pending) > 1:
        listing = "; ".join(f"{each.id}: {each.title}" for each in pending)
        raise Refusal("unknown-approval", f"Several requests are waiting, so name one. {listing}")
    return pending[0]


def _obstacle(state: State, session: Session, slug: str) -> str | None:
    """Say why an agent cannot even ask for a mode."""
    target = state.catalog.get(slug)
    if target is None:
        return "there is no such mode"
    if target.unavailable:
        return target.unavailable.rstrip(".")
    if state.settings.forbids_switch(session.chosen, slug):
        return "the setting switch.never forbids it"
    return None


def _about_switch(session: Session, target: Mode, reason: str | None) -> _Question:
    return _Question(
        kind="switch",
        title=f"Switch to {target.title}?",
        reason=one_line(reason or "", SHOWN_AT_MOST),
        grants=tuple(gained(session.deciders, with_ceiling(target))),
        subject=target.slug,
        basis=timeouts.switch_basis(target),
    )


def _about_call(
    workspace: Workspace, session: Session, call: Call, decision: Decision, asker: Asker
) -> _Question:
    return _Question(
        kind="tool",
        title=f"Allow {describe(call)}?",
        reason=decision.reason,
        grants=(calls.in_full(call, asker.detail if decision.rule == "unknown-tool" else ""),),
        subject=decisions.grant_key(workspace, session, call, asker, decision),
        visited=decision.visited,
        basis=timeouts.tool_basis(workspace.state(), session),
        rule=decision.rule,
        preview=preview_of(workspace, session, call, asker.input),
    )


def _about_denial(denial: Denial, shown: str, reason: str | None) -> _Question:
    how = (
        "unconfined, so that it can touch any file"
        if denial.rule == "confinement"
        else "though the mode denies it"
    )
    return _Question(
        kind="tool",
        title=f"Allow {denial.summary or one_line(shown, 120)} once, {how}?",
        reason=one_line(reason or "", SHOWN_AT_MOST),
        grants=(shown,),
        subject=denial.key,
        basis=denial.basis,
        rule=denial.rule,
        denial=denial.id,
        preview=denial.preview,
    )


def _request_key(asker: Asker, *params: str | None) -> str | None:
    if not asker.tool_call_id:
        return None
    return disk.digest(ascii((asker.tool_call_id, params)).encode())


def _join(state: State, key: str | None) -> Ticket | None:
    """Wait for the pending approval that has the same key, if there is one."""
    for approval in state.pending:
        if key and approval.request_key == key:
            return _ticket(state, approval.id)
    return None


def _open(state: State, session: str, asker: Asker, question: _Question, key: str | None) -> Ticket:
    if len(store.approvals.pending(state.database, state.root)) >= limits.PENDING_APPROVALS:
        raise Refusal("limit", f"A workspace is limited to {limits.PENDING_APPROVALS} pending approvals.")
    deadline = timeouts.deadline(state, asker.timeout_seconds)
    approval = Approval(
        id=os.urandom(4).hex(),
        workspace=state.root,
        session=session,
        asker=asker.shown,
        kind=question.kind,
        title=question.title,
        reason=question.reason,
        grants=question.grants,
        subject=question.subject,
        basis=question.basis,
        rule=question.rule,
        others=question.others,
        denial=question.denial,
        preview=question.preview,
        visited=question.visited,
        conversation=asker.conversation,
        request_key=key,
        expires_at=deadline.at,
        expires_at_uptime=deadline.at_uptime,
    )
    store.approvals.add(state.database, approval)
    state.log(
        session,
        "request",
        id=approval.id,
        asker=asker.shown,
        agent=asker.conversation,
        visited=approval.visited,
    )
    notify(
        state.settings.notify_command, approval.title, workspace=state.root, agent=asker.shown, id=approval.id
    )
    return _ticket(state, approval.id)


def _ticket(state: State, approval: str) -> Ticket:
    return Ticket(
        approval, store.approvals.add_waiter(state.database, approval, state.process.presence.announce())
    )

"""The SWITCH_MODE tool, and tool calls that need the user's approval: opening a request, and answering it.

`timeouts` ends a request that gets no answer, and `waiting` is the asker's side.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server import store
from lsp_server.model import limits
from lsp_server.model.approvals import Approval, ApprovalKind, Outcome
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.grants import gained
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.rules import Rule
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line, quoted
from lsp_server.policy.calls import Call, Decision
from lsp_server.policy.decide import describe
from lsp_server.system import disk
from lsp_server.system.notify import notify
from lsp_server.workspace import decisions, sessions, timeouts
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

_SHOWN_AT_MOST = 2_000  # characters of a reason or a command

_TOLD_TO_THE_ASKER: dict[Outcome, str] = {
    "approved": "The user approved.",
    "rejected": "The user said no.",
    "timeout": "The user did not answer in time.",
    "cancelled": "The request was cancelled.",
    "superseded": "The request was overtaken by a newer one, or by a change of mode.",
    "unchanged": "Nothing needed to change.",
}


class Asker(NamedTuple):
    name: str | None = None
    tool_call_id: str | None = None
    timeout_seconds: float | None = None

    @property
    def shown(self) -> str:
        return one_line(self.name or "", 60) or "An agent"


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
            if (earlier.kind, earlier.session, earlier.asker) == ("switch", name, asker.shown):
                timeouts.end(state, earlier, "superseded")
        if slug == session.mode.slug and not session.fell_back_from:
            return switch_result(workspace, name, "unchanged")
        if obstacle := _obstacle(state, session, slug):
            message = f"Cannot switch to {quoted(slug)}: {obstacle}. {state.catalog.offer(session.chosen)}"
            return SwitchResult("refused", session.mode.slug, message)
        target = state.catalog.require(slug)
        if target.trusted and state.settings.approves_switch(session.chosen, slug):
            sessions.enter(state, session, target, "agent", asker.shown)
            return SwitchResult(
                "approved", slug, f"The user's settings allow it. The mode is {quoted(slug)}."
            )
        question = _about_switch(session, target, reason)
        ticket = _open(state, name, asker, question, key)
    notify(state.settings.notify_command, question.title)
    return ticket


def switch_result(workspace: Workspace, name: str, outcome: Outcome) -> SwitchResult:
    slug = workspace.session(name).mode.slug
    return SwitchResult(outcome, slug, f"{_TOLD_TO_THE_ASKER[outcome]} The mode is {quoted(slug)}.")


def open_tool(workspace: Workspace, name: str, call: Call, asker: Asker) -> Decision | Ticket:
    """Put a tool call to the user. Return a ticket to wait with, or the decision if nobody needs asking."""
    decision = decisions.check(workspace, workspace.session(name), call)
    if decision.decision == "deny":
        decisions.log_denial(workspace, name, asker.shown, call, decision)
    if decision.decision != "ask":
        return decision
    with workspace.changing() as state:
        session = workspace.session(name)
        decision = decisions.check(workspace, session, call)  # again, now that nothing can change
        if decision.decision != "ask":
            return decision
        question = _about_call(workspace, session, call, decision)
        key = _request_key(asker, name, question.subject)
        if ticket := _join(state, key):
            return ticket
        ticket = _open(state, name, asker, question, key)
    notify(state.settings.notify_command, question.title)
    return ticket


def tool_result(workspace: Workspace, name: str, call: Call, ticket: Ticket, outcome: Outcome) -> Decision:
    """Decide a call whose approval has ended. By now a path may lead elsewhere, or a setting forbid it."""
    session = workspace.session(name)
    decision = decisions.check(workspace, session, call)
    if decision.decision == "deny":
        return decision
    approval = find(workspace, ticket.approval)
    is_same_call = approval is not None and approval.subject == decisions.call_key(workspace, session, call)
    if outcome == "approved" and not is_same_call:
        outcome = "superseded"
    rule = (approval and approval.rule) or decision.rule
    if outcome == "approved":
        return Decision("allow", rule, f"The user approved {describe(call)}.", decision.mode)
    return Decision(
        "deny", rule, f"Not allowed: {describe(call)}. {_TOLD_TO_THE_ASKER[outcome]}", decision.mode
    )


def answer(workspace: Workspace, id: str, *, approve: bool, remember: bool = False) -> Outcome:
    """Give the user's answer. Return how the approval really ended, which for a late answer is something else."""
    with workspace.changing() as state:
        approval = find(workspace, id)
        if approval is None:
            raise Refusal("unknown-approval", f"There is no approval {quoted(id)} in this workspace.")
        if approval.outcome:
            return approval.outcome
        if not approve:
            timeouts.end(state, approval, "rejected")
            return "rejected"
        timeouts.end(state, approval, "approved")
        if approval.kind == "switch":
            target = state.catalog.require(approval.subject)
            sessions.enter(state, workspace.session(approval.session), target, "agent", approval.asker)
        elif remember:
            store.sessions.remember(state.database, state.root, approval.session, approval.subject)
        return "approved"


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
        workspace.state()


def find(workspace: Workspace, id: str) -> Approval | None:
    return store.approvals.get(workspace.database, workspace.root, id)


def only_pending(workspaces: Sequence[Workspace]) -> Approval:
    """Return the approval that an answer without an id is meant for."""
    pending = [approval for workspace in workspaces for approval in workspace.state().pending]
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
        reason=one_line(reason or "", _SHOWN_AT_MOST),
        grants=tuple(gained(session.deciders, with_ceiling(target))),
        subject=target.slug,
        basis=timeouts.switch_basis(target),
    )


def _about_call(workspace: Workspace, session: Session, call: Call, decision: Decision) -> _Question:
    return _Question(
        kind="tool",
        title=f"Allow {describe(call)}?",
        reason=decision.reason,
        grants=(_in_full(call),),
        subject=decisions.call_key(workspace, session, call),
        basis=timeouts.tool_basis(session),
        rule=decision.rule,
    )


def _in_full(call: Call) -> str:
    """Spell out a call, since a title is cut short. If this is too, it says by how much."""
    parts = (call.tool, call.server, call.target_mode, call.command, *call.paths)
    text = " ".join(filter(None, parts)).replace("\n", " ⏎ ")
    shown, unseen = one_line(text, _SHOWN_AT_MOST), len(text) - _SHOWN_AT_MOST
    return f"{shown} ({unseen:,} more characters)" if unseen > 0 else shown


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
        request_key=key,
        expires_at=deadline.at,
        expires_at_uptime=deadline.at_uptime,
    )
    store.approvals.add(state.database, approval)
    state.log(session, "request", id=approval.id)
    return _ticket(state, approval.id)


def _ticket(state: State, approval: str) -> Ticket:
    return Ticket(
        approval, store.approvals.add_waiter(state.database, approval, state.process.presence.announce())
    )

"""An agent's requests to the user: opening one, answering it, and learning how it ended."""

import os
import time
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.model import limits
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.grants import gained
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import one_line, quoted
from lsp_server.policy.calls import Call, Decision
from lsp_server.policy.decide import describe
from lsp_server.store import approvals, sessions
from lsp_server.store.approvals import Approval, Outcome
from lsp_server.system import disk
from lsp_server.system.notify import notify
from lsp_server.workspace import decisions, wording
from lsp_server.workspace.workspace import State, Workspace, switch_basis, tool_basis

POLL_SECONDS = 0.09  # as slow as the aim allows: that another process sees a switch within 100 ms
_SHOWN_AT_MOST = 2_000  # characters of a reason or a command

_ENDINGS: dict[Outcome, str] = {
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


def request_switch(
    workspace: Workspace, name: str, slug: str, reason: str | None, asker: Asker
) -> SwitchResult | Ticket:
    """The result if nobody needs asking, or else a ticket to wait with."""
    workspace.session(name)
    with workspace.changing() as state:
        session, settings = state.sessions[name], state.catalog.settings
        key = _request_key(asker, name, slug, reason)
        if ticket := _join(workspace, state, key):
            return ticket
        for earlier in state.pending:
            if (earlier.kind, earlier.session, earlier.asker) == ("switch", name, asker.shown):
                workspace.end(earlier, "superseded")
        target = state.catalog.get(slug)
        if slug == session.mode.slug and not session.fell_back_from:
            return switch_result(workspace, name, "unchanged")
        if target is None or target.unavailable or settings.forbids_switch(session.chosen, slug):
            why = "the setting switch.never forbids it" if target else "there is no such mode"
            why = target.unavailable.rstrip(".") if target and target.unavailable else why
            message = f"Cannot switch to {quoted(slug)}: {why}. {state.catalog.offer(session.chosen)}"
            return SwitchResult("refused", session.mode.slug, message)
        if target.trusted and settings.approves_switch(session.chosen, slug):
            workspace.enter(session, target, "agent", asker.shown)
            return SwitchResult(
                "approved", slug, f"The user's settings allow it. The mode is {quoted(slug)}."
            )
        approval = _draft(workspace, state, name, asker)._replace(
            title=f"Switch to {wording.title(target)}?",
            reason=one_line(reason or "", _SHOWN_AT_MOST),
            grants=tuple(gained(session.deciders, with_ceiling(target))),
            subject=slug,
            basis=switch_basis(target),
            request_key=key,
        )
        ticket = _open(workspace, approval)
    notify(settings.notify_command, approval.title)
    return ticket


def switch_result(workspace: Workspace, name: str, outcome: Outcome) -> SwitchResult:
    slug = workspace.session(name).mode.slug
    return SwitchResult(outcome, slug, f"{_ENDINGS[outcome]} The mode is {quoted(slug)}.")


def request_tool(workspace: Workspace, name: str, call: Call, asker: Asker) -> Decision | Ticket:
    """The decision if nobody needs asking, or else a ticket to wait with."""
    decision = decisions.check(workspace, workspace.session(name), call)
    if decision.decision == "deny":
        decisions.log_denial(workspace, name, asker.shown, call, decision)
    if decision.decision != "ask":
        return decision
    with workspace.changing() as state:
        session = workspace.session(name)
        if (decision := decisions.check(workspace, session, call)).decision != "ask":
            return decision
        subject = decisions.call_key(workspace, session, call)
        key = _request_key(asker, name, subject)
        if ticket := _join(workspace, state, key):
            return ticket
        approval = _draft(workspace, state, name, asker)._replace(
            kind="tool",
            title=f"Allow {describe(call)}?",
            reason=decision.reason,
            grants=(_in_full(call),),
            subject=subject,
            basis=tool_basis(session),
            rule=decision.rule,
            request_key=key,
        )
        ticket = _open(workspace, approval)
    notify(state.catalog.settings.notify_command, approval.title)
    return ticket


def tool_result(workspace: Workspace, name: str, call: Call, ticket: Ticket, outcome: Outcome) -> Decision:
    """The call is decided again, because a path may lead elsewhere by now, or a setting forbid it."""
    session = workspace.session(name)
    if (decision := decisions.check(workspace, session, call)).decision == "deny":
        return decision
    approval = find(workspace, ticket.approval)
    if outcome == "approved" and not (
        approval and approval.subject == decisions.call_key(workspace, session, call)
    ):
        outcome = "superseded"
    rule = (approval and approval.rule) or decision.rule
    if outcome == "approved":
        return Decision("allow", rule, f"The user approved {describe(call)}.", decision.mode)
    return Decision("deny", rule, f"Not allowed: {describe(call)}. {_ENDINGS[outcome]}", decision.mode)


def answer(workspace: Workspace, id: str, *, approve: bool, remember: bool = False) -> Outcome:
    """Returns how the approval really ended, which for a late answer is not what was answered."""
    with workspace.changing() as state:
        approval = find(workspace, id)
        if approval is None:
            raise Refusal("unknown-approval", f"There is no approval {quoted(id)} in this workspace.")
        if approval.outcome:
            return approval.outcome
        outcome: Outcome = "approved" if approve else "rejected"
        workspace.end(approval, outcome)
        if approve and approval.kind == "switch":
            target = state.catalog.require(approval.subject)
            workspace.enter(state.sessions[approval.session], target, "agent", approval.asker)
        elif approve and remember:
            sessions.remember(workspace.database, workspace.root, approval.session, approval.subject)
        return outcome


def find(workspace: Workspace, id: str) -> Approval | None:
    return approvals.get(workspace.database, workspace.root, id)


def only_pending(workspaces: Sequence[Workspace]) -> Approval:
    """The approval that an answer without an id is meant for."""
    pending = [approval for workspace in workspaces for approval in workspace.state().pending]
    if len(pending) == 1:
        return pending[0]
    listing = "; ".join(f"{each.id}: {each.title}" for each in pending)
    message = f"Several requests are waiting, so name one. {listing}" if pending else "No request is waiting."
    raise Refusal("unknown-approval", message)


def outcome_of(workspace: Workspace, ticket: Ticket) -> Outcome | None:
    if any(approval.id == ticket.approval for approval in workspace.state().pending):
        return None
    approval = find(workspace, ticket.approval)
    return approval.outcome if approval else "cancelled"


def wait(workspace: Workspace, ticket: Ticket) -> Outcome:
    try:
        while (outcome := outcome_of(workspace, ticket)) is None:
            time.sleep(POLL_SECONDS)
    except BaseException:
        withdraw(workspace, ticket)
        raise
    return outcome


async def wait_async(workspace: Workspace, ticket: Ticket) -> Outcome:
    import asyncio  # slow to import, and only servers need it

    try:
        while (outcome := outcome_of(workspace, ticket)) is None:
            await asyncio.sleep(POLL_SECONDS)
    except BaseException:
        withdraw(workspace, ticket)
        raise
    return outcome


def withdraw(workspace: Workspace, ticket: Ticket) -> None:
    """Stop waiting. An approval is cancelled once nobody waits for it."""
    with workspace.changing():
        approvals.remove_waiter(workspace.database, ticket.waiter)
        workspace.state()


def _request_key(asker: Asker, *params: str | None) -> str | None:
    return disk.digest(ascii((asker.tool_call_id, params)).encode()) if asker.tool_call_id else None


def _join(workspace: Workspace, state: State, key: str | None) -> Ticket | None:
    same = next((each for each in state.pending if key and each.request_key == key), None)
    return _ticket(workspace, same) if same else None


def _ticket(workspace: Workspace, approval: Approval) -> Ticket:
    presence = workspace.host.presence.announce()
    return Ticket(approval.id, approvals.add_waiter(workspace.database, approval.id, presence))


def _draft(workspace: Workspace, state: State, name: str, asker: Asker) -> Approval:
    seconds = state.catalog.settings.timeout_seconds
    if asker.timeout_seconds is not None:
        seconds = min(asker.timeout_seconds, limits.APPROVAL_SECONDS)
    return Approval(
        id=os.urandom(4).hex(),
        workspace=workspace.root,
        session=name,
        kind="switch",
        asker=asker.shown,
        title="",
        reason="",
        grants=(),
        expires_at=workspace.host.clock() + seconds,
        expires_at_uptime=workspace.host.uptime() + seconds,
        subject="",
        basis="",
    )


def _open(workspace: Workspace, approval: Approval) -> Ticket:
    if len(approvals.pending(workspace.database, workspace.root)) >= limits.PENDING_APPROVALS:
        raise Refusal("limit", f"A workspace is limited to {limits.PENDING_APPROVALS} pending approvals.")
    approvals.add(workspace.database, approval)
    workspace.log(approval.session, "request", id=approval.id)
    return _ticket(workspace, approval)


def _in_full(call: Call) -> str:
    """A title is cut short, so this is where the user sees all that they approve, or how much they do not."""
    parts = (call.tool, call.server, call.target_mode, call.command, *call.paths)
    text = " ".join(filter(None, parts)).replace("\n", " ⏎ ")
    unseen = len(text) - _SHOWN_AT_MOST
    return one_line(text, _SHOWN_AT_MOST) + (f" ({unseen:,} more characters)" if unseen > 0 else "")

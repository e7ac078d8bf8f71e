"""Putting a request before the user, and finding it again. `workspace/timeouts.py` ends one that gets no answer."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server import store
from lsp_server.conversations.asker import Asker
from lsp_server.model import limits
from lsp_server.model.approvals import Approval, ApprovalKind, Outcome, Preview
from lsp_server.model.refusal import Refusal
from lsp_server.model.rules import Rule
from lsp_server.system import disk
from lsp_server.system.notify import notify
from lsp_server.workspace import shared_answers, timeouts
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

TOLD_TO_THE_ASKER: dict[Outcome, str] = {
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


class Question(NamedTuple):
    """What the user is asked. The fields are those of an `Approval`."""

    kind: ApprovalKind
    title: str
    reason: str
    grants: tuple[str, ...]
    subject: str
    mode_digest: str
    rule: Rule | None = None
    others: tuple[str, ...] = ()
    denial: int | None = None
    preview: Preview | None = None
    visited: str | None = None
    server: str | None = None


def key_of(asker: Asker, *params: str | None) -> str | None:
    """Return what is equal for the same request, made twice."""
    if not asker.tool_call_id:
        return None
    return disk.digest(ascii((asker.tool_call_id, asker.session, params)).encode())


def join(state: State, key: str | None) -> Ticket | None:
    """Wait for the pending approval that has the same key, if there is one."""
    for approval in state.pending:
        if key and approval.request_key == key:
            return _ticket(state, approval.id)
    return None


def ask(state: State, asker: Asker, question: Question, key: str | None) -> Ticket:
    """Open an approval, unless there is one for the same request. Call this in a transaction."""
    shared = key and asker.hook and shared_answers.claim(state, key, asker.hook)
    if ticket := join(state, key):
        return ticket
    if shared:
        return Ticket(shared, waiter=0)
    approval = _open(state, asker, question, key)
    if key and asker.hook:
        shared_answers.share(state, key, approval.id, asker.hook, after=approval.expires_at)
    return _ticket(state, approval.id)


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
    """Find an approval that a workspace shows."""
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


def _open(state: State, asker: Asker, question: Question, key: str | None) -> Approval:
    if len(store.approvals.pending(state.database, state.root)) >= limits.PENDING_APPROVALS:
        raise Refusal("limit", f"A workspace is limited to {limits.PENDING_APPROVALS} pending approvals.")
    id, deadline = os.urandom(4).hex(), timeouts.deadline(state, asker.timeout_seconds)
    approval = Approval(
        id=id,
        workspace=state.root,
        session=asker.session,
        asker=asker.shown,
        conversation=asker.conversation,
        request_key=key,
        expires_at=deadline.at,
        expires_at_uptime=deadline.at_uptime,
        **question._asdict(),
    )
    for earlier in store.approvals.missed(state.database, state.root):
        if _replaces(approval, earlier):
            store.approvals.close_missed(state.database, earlier.id)
    store.approvals.add(state.database, approval)
    state.log(
        asker.session, "request", id=id, asker=asker.shown, agent=asker.conversation, visited=question.visited
    )
    notify(state.settings.notify_command, question.title, workspace=state.root, agent=asker.shown, id=id)
    return approval


def _replaces(new: Approval, old: Approval) -> bool:
    """Whether one asker has asked again: for any mode, or for the same call."""
    is_theirs = (new.session, new.asker, new.conversation) == (old.session, old.asker, old.conversation)
    return is_theirs and new.kind == old.kind and (new.kind == "switch" or new.subject == old.subject)


def _ticket(state: State, approval: str) -> Ticket:
    presence = state.process.presence.announce()
    return Ticket(approval, store.approvals.add_waiter(state.database, approval, presence))

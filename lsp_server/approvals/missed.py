"""Requests that timed out. Each stays listed until it is granted, dismissed or out of date."""

import os

from lsp_server import store
from lsp_server.approvals import exceptions, switches
from lsp_server.conversations import news, roster
from lsp_server.model.approvals import Answer, Approval
from lsp_server.model.denials import Denial
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.workspace import timeouts
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace


def listed(workspace: Workspace, *, everywhere: bool = False) -> list[Approval]:
    """Return those of a workspace and its descendants, or else of all, the oldest first."""
    workspace.state()  # records any deadline that has passed
    found = []
    for root in store.approvals.roots_with_missed(workspace.database):
        home = (
            workspace.open_root(root) if everywhere and os.path.isdir(root) else workspace.relative_at(root)
        )
        if home:
            approvals = store.approvals.missed(workspace.database, root)
            found += [_with_preview(home, each) for each in approvals if _is_current(home, each)]
    return sorted(found, key=lambda approval: approval.expires_at)


def latest_switch(workspace: Workspace, session: str) -> str | None:
    """Return the slug that was last asked for in vain in one session."""
    for approval in reversed(store.approvals.missed(workspace.database, workspace.root)):
        if (approval.kind, approval.session) == ("switch", session) and _is_current(workspace, approval):
            return approval.subject
    return None


def find(workspace: Workspace, id: str | None) -> Approval:
    """Return the missed request `id`, or else the only one."""
    found = [each for each in listed(workspace) if id in (None, each.id)]
    if len(found) > 1:
        listing = "; ".join(f"{each.id}: {each.action}" for each in found)
        raise Refusal("unknown-approval", f"Several requests were missed, so name one. {listing}")
    if not found:
        which = f"missed request {quoted(id)}" if id else "missed request"
        raise Refusal("unknown-approval", f"There is no {which} here. It may be out of date.")
    return found[0]


def answer(workspace: Workspace, id: str | None, given: Answer) -> Approval:
    """Grant or dismiss a missed request. Its outcome stays `timeout`, so a grant is the user's own act."""
    if given.remember or given.server:
        raise Refusal(
            "unknown-approval", "A missed call can only be allowed once. For more, see `agent-modes allow`."
        )
    home = workspace.open_root((found := find(workspace, id)).workspace)
    with home.changing() as state:
        approval = find(home, found.id)  # now that nobody else can answer it
        store.approvals.close_missed(state.database, approval.id)
        if not given.approve:
            return approval
        if denial := _denial_of(state, approval):
            exceptions.grant(state, denial, paths=approval.grants[1:])
            text = f"The user now lets you {approval.action}. If you still need to, make exactly that call again."
        else:
            switches.grant(home, approval, only=given.only, cause="user")
            text = f"The user has now granted your request for the mode {quoted(approval.subject)}."
        if approval.conversation:
            news.tell(home, approval.conversation, text)
        return approval


def _is_current(workspace: Workspace, approval: Approval) -> bool:
    state = workspace.state()
    if timeouts.is_outdated(state, approval):
        return False
    if approval.kind == "switch":
        return True
    # Without its text, the user could not tell what they grant.
    if not approval.title or state.process.clock() - approval.expires_at > roster.IDLE_SECONDS:
        return False
    denial = _denial_of(state, approval)
    return denial is not None and exceptions.is_open(workspace, denial.id)


def _with_preview(workspace: Workspace, approval: Approval) -> Approval:
    denial = _denial_of(workspace.state(), approval)
    return approval._replace(preview=denial and denial.preview)


def _denial_of(state: State, approval: Approval) -> Denial | None:
    if approval.denial:
        return store.denials.get(state.database, approval.denial)
    return store.denials.after_approval(state.database, approval.id)

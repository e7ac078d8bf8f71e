"""The user's answer to an approval, from any editor or terminal."""

from lsp_server import store
from lsp_server.approvals import allow_once, requests, switches
from lsp_server.model.approvals import Outcome
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.workspace import timeouts
from lsp_server.workspace.workspace import Workspace


def answer(
    workspace: Workspace, id: str, *, approve: bool, remember: bool = False, only: bool = False
) -> Outcome:
    """Give the user's answer. Return how the approval really ended, which for a late answer is something else.

    With `only`, a switch is for the asker alone.
    """
    found = requests.find(workspace, id)
    if found is None:
        raise Refusal("unknown-approval", f"There is no approval {quoted(id)} in this workspace.")
    workspace = workspace.open_root(found.workspace)
    with workspace.changing() as state:
        approval = requests.find(workspace, id) or found
        if approval.outcome:
            return approval.outcome
        if not approve:
            timeouts.end(state, approval, "rejected")
            return "rejected"
        timeouts.end(state, approval, "approved")
        if approval.kind == "switch":
            switches.grant(workspace, approval, only=only)
        elif approval.denial:
            allow_once.grant(
                state, allow_once.find(workspace, str(approval.denial)), paths=approval.grants[1:]
            )
        elif remember or approval.rule == "other-checkout":
            store.sessions.remember(state.database, state.root, approval.session, approval.subject)
        return "approved"

"""The user's answer to an approval, from any editor or terminal."""

from lsp_server.approvals import exceptions, grants, requests, switches
from lsp_server.model.approvals import Answer, Outcome
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.workspace import timeouts
from lsp_server.workspace.workspace import Workspace


def answer(workspace: Workspace, id: str, given: Answer) -> Outcome:
    """Give the user's answer. Return how the approval really ended, which for a late answer is something else."""
    found = requests.find(workspace, id)
    if found is None:
        raise Refusal("unknown-approval", f"There is no approval {quoted(id)} in this workspace.")
    workspace = workspace.open_root(found.workspace)
    with workspace.changing() as state:
        approval = requests.find(workspace, id) or found
        if approval.outcome:
            return approval.outcome
        if not given.approve:
            timeouts.end(state, approval, "rejected")
            return "rejected"
        if given.server and not approval.server:
            raise Refusal(
                "unknown-approval", "That request is not one for which an MCP server can be allowed."
            )
        timeouts.end(state, approval, "approved")
        if approval.kind == "switch":
            switches.grant(workspace, approval, only=given.only, cause="agent")
        elif approval.denial:
            exceptions.grant(
                state, exceptions.find(workspace, str(approval.denial)), paths=approval.grants[1:]
            )
        elif given.remember or given.server or approval.rule == "other-checkout":
            grants.remember(state, approval, whole_server=given.server)
        return "approved"

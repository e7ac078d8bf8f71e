"""The notification that tells a client of each change."""

from collections.abc import Mapping
from typing import NamedTuple

from lsp_server.conversations import watching
from lsp_server.conversations.watching import Change
from lsp_server.protocol import activity, request_views, views
from lsp_server.protocol.results import (
    AgentsChangeView,
    ListChangeView,
    MissedChangeView,
    ResolutionView,
    SwitchView,
)
from lsp_server.system.paths import uri_of
from lsp_server.workspace.workspace import Workspace


class Notification(NamedTuple):
    method: str
    params: Mapping[str, object]


def notification_for(workspace: Workspace, change: Change) -> Notification | None:
    match change:
        case watching.Switched(session, previous, cause):
            switch: SwitchView = {**views.session(workspace, session), "previous": previous, "cause": cause}
            return Notification("modes/didSwitch", switch)
        case watching.AgentConnected(session):
            return Notification("modes/didSeeAgent", views.session(workspace, session))
        case watching.ListChanged(catalog):
            listing: ListChangeView = {"workspace": uri_of(workspace.root), **views.modes(catalog)}
            return Notification("modes/didChangeList", listing)
        case watching.ApprovalOpened(approval):
            return Notification("modes/didRequestApproval", request_views.approval(workspace, approval))
        case watching.ApprovalEnded(id, outcome):
            return Notification("modes/didResolveApproval", ResolutionView(id=id, outcome=outcome))
        case watching.MissedChanged():
            missed = request_views.approvals(workspace)["missed"]
            return Notification(
                "modes/didChangeMissed", MissedChangeView(workspace=uri_of(workspace.root), missed=missed)
            )
        case watching.AgentsChanged(agents):
            roster: AgentsChangeView = {
                "workspace": uri_of(workspace.root),
                **views.agents(workspace, agents),
            }
            return Notification("modes/didChangeAgents", roster)
        case watching.Logged(event):
            return Notification("modes/didLog", activity.view(workspace, event))
        case watching.RunChanged(run):
            return Notification("modes/runs/didUpdate", views.run(workspace, run))
        case watching.ProblemFound() | watching.ProblemsChanged():
            return None  # the server holds these back for a moment

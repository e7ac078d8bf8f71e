"""The requests about agents at work, and about what they did."""

from lsp_server.conversations import own_modes, roster
from lsp_server.conversations.history import EventFilter
from lsp_server.lsp.server import ModesServer
from lsp_server.protocol import activity, results, views
from lsp_server.protocol.params import AgentParams, LogParams, Params
from lsp_server.workspace.workspace import Workspace


def register(server: ModesServer) -> None:
    @server.request("modes/agents")
    def agents(workspace: Workspace, params: Params) -> results.AgentsView:
        return views.agents(workspace, roster.recent(workspace))

    @server.request("modes/rejoin")
    def rejoin(workspace: Workspace, params: AgentParams) -> results.SessionView:
        return views.session(*own_modes.rejoin(workspace, params.agent, server.session_of(params)))

    @server.request("modes/log")
    def log(workspace: Workspace, params: LogParams) -> results.EventsView:
        workspace.state()  # records any deadline that has passed
        wanted = EventFilter(
            params.agent, params.session, params.since or 0, params.kinds, bool(params.hide_reading)
        )
        events = wanted.selected(workspace, workspace.events_after(0))
        if params.limit is not None:
            events = events[max(len(events) - params.limit, 0) :]
        return {"events": [activity.view(workspace, event) for event in events]}

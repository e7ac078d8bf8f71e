"""The requests about agents at work, and about what they did."""

from lsp_server.approvals import allow_once
from lsp_server.conversations import roster
from lsp_server.conversations.history import EventFilter
from lsp_server.lsp.server import ModesServer
from lsp_server.protocol import activity, results, views
from lsp_server.protocol.params import AllowOnceParams, LogParams, Params


def register(server: ModesServer) -> None:
    @server.feature("modes/agents")
    def agents(params: Params) -> results.AgentsView:
        workspace, _ = server.scope_of(params)
        return views.agents(workspace, roster.recent(workspace))

    @server.feature("modes/allowOnce")
    def allow(params: AllowOnceParams) -> results.ExceptionView:
        workspace, _ = server.scope_of(params)
        return views.exception(allow_once.allow(workspace, params.id))

    @server.feature("modes/log")
    def log(params: LogParams) -> results.EventsView:
        workspace, _ = server.scope_of(params)
        workspace.state()  # records any deadline that has passed
        wanted = EventFilter(params.agent, params.session, params.since or 0, params.kinds)
        events = wanted.selected(workspace, workspace.events_after(0))
        if params.limit is not None:
            events = events[max(len(events) - params.limit, 0) :]
        return {"events": [activity.view(workspace, event) for event in events]}

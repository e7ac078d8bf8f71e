"""The requests about modes and sessions, what a mode allows, and its models."""

from pygls.exceptions import JsonRpcInvalidParams

from lsp_server.conversations import own_modes
from lsp_server.enforcement import checking
from lsp_server.lsp.server import ModesServer
from lsp_server.model.sessions import Session
from lsp_server.protocol import results, views
from lsp_server.protocol.params import (
    AnyModeParams,
    CheckToolParams,
    ListParams,
    Params,
    SetAutoRunParams,
    SetKeybindingParams,
    SwitchParams,
    TrustParams,
)
from lsp_server.workspace import accepting, preferences, trust
from lsp_server.workspace.workspace import Workspace


def register(server: ModesServer) -> None:
    def in_mode(workspace: Workspace, params: AnyModeParams) -> Session:
        return checking.in_mode(workspace, server.session_of(params), params.mode)

    @server.request("modes/list")
    def list_modes(workspace: Workspace, params: ListParams) -> results.ModesView:
        return views.modes(workspace.state().catalog, everything=bool(params.all))

    @server.request("modes/current")
    def current(workspace: Workspace, params: Params) -> results.SessionView:
        return views.session(workspace, workspace.session(server.session_of(params)))

    @server.request("modes/switch")
    def switch(workspace: Workspace, params: SwitchParams) -> results.SessionView:
        name = server.session_of(params)
        if params.agent and params.all:
            raise JsonRpcInvalidParams("Give either agent or all.")
        if params.agent:
            workspace, session = own_modes.switch_agent(workspace, params.agent, params.mode)
        elif params.all:
            session = own_modes.switch_all(workspace, name, params.mode)
        else:
            session = workspace.switch(name, params.mode)
        server.warn_if_unsaved(session.mode)
        return views.session(workspace, session)

    @server.request("modes/sessions")
    def sessions(workspace: Workspace, params: Params) -> results.SessionsView:
        workspace.session(server.session)  # the client's own, even if nothing has used it yet
        return views.sessions(workspace)

    @server.request("modes/endSession")
    def end_session(workspace: Workspace, params: Params) -> results.SessionsView:
        workspace.end_session(server.session_of(params))
        return views.sessions(workspace)

    @server.request("modes/tools")
    def tools(workspace: Workspace, params: AnyModeParams) -> results.ToolsView:
        return views.tools(workspace, in_mode(workspace, params))

    @server.request("modes/checkTool")
    def check_tool(workspace: Workspace, params: CheckToolParams) -> results.DecisionView:
        return views.decision(checking.check(workspace, in_mode(workspace, params), params.call))

    @server.request("modes/instructions")
    def instructions(workspace: Workspace, params: AnyModeParams) -> results.InstructionsView:
        return views.instructions_for(workspace, in_mode(workspace, params))

    @server.request("modes/models")
    def models(workspace: Workspace, params: AnyModeParams) -> results.ModelsView:
        return views.models(workspace, in_mode(workspace, params).mode)

    @server.request("modes/route")
    def route(workspace: Workspace, params: Params) -> results.RouteView:
        return views.route(workspace)

    @server.request("modes/setAutoRun")
    def set_auto_run(workspace: Workspace, params: SetAutoRunParams) -> results.ModeView:
        mode = preferences.set_auto_run(workspace, params.mode, params.auto_run, params.full_auto_run)
        return views.mode(workspace.state().catalog, mode)

    @server.request("modes/trust")
    def set_trust(workspace: Workspace, params: TrustParams) -> results.ModesView:
        trust.set_trust(workspace, trusted=params.trusted, shown=params.basis)
        return views.modes(workspace.state().catalog)

    @server.request("modes/previewTrust")
    def preview_trust(workspace: Workspace, params: Params) -> results.TrustPreviewView:
        return views.trust_preview(workspace)

    @server.request("modes/accept")
    def accept(workspace: Workspace, params: Params) -> results.AcceptedView:
        return views.accepted(accepting.accept(workspace))

    @server.request("modes/setKeybinding")
    def set_keybinding(workspace: Workspace, params: SetKeybindingParams) -> results.ModeView:
        mode = preferences.set_keybinding(workspace, params.mode, params.keybinding)
        return views.mode(workspace.state().catalog, mode)

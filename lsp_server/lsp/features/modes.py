"""The requests about modes and sessions, and about what a mode allows."""

from pygls.exceptions import JsonRpcInvalidParams

from lsp_server.conversations import own_modes
from lsp_server.enforcement import checking
from lsp_server.lsp.server import ModesServer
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


def register(server: ModesServer) -> None:
    @server.feature("modes/list")
    def list_modes(params: ListParams) -> results.ModesView:
        workspace, _ = server.scope_of(params)
        return views.modes(workspace.state().catalog, everything=bool(params.all))

    @server.feature("modes/current")
    def current(params: Params) -> results.SessionView:
        workspace, name = server.scope_of(params)
        return views.session(workspace, workspace.session(name))

    @server.feature("modes/switch")
    def switch(params: SwitchParams) -> results.SessionView:
        workspace, name = server.scope_of(params)
        if params.agent and params.all:
            raise JsonRpcInvalidParams("Give either agent or all.")
        if params.agent:
            return views.session(*own_modes.switch_agent(workspace, params.agent, params.mode))
        if params.all:
            return views.session(workspace, own_modes.switch_all(workspace, name, params.mode))
        return views.session(workspace, workspace.switch(name, params.mode))

    @server.feature("modes/sessions")
    def sessions(params: Params) -> results.SessionsView:
        workspace, _ = server.scope_of(params)
        workspace.session(server.session)  # the client's own, even if nothing has used it yet
        return views.sessions(workspace)

    @server.feature("modes/endSession")
    def end_session(params: Params) -> results.SessionsView:
        workspace, name = server.scope_of(params)
        workspace.end_session(name)
        return views.sessions(workspace)

    @server.feature("modes/tools")
    def tools(params: AnyModeParams) -> results.ToolsView:
        workspace, name = server.scope_of(params)
        return views.tools(workspace, checking.in_mode(workspace, name, params.mode))

    @server.feature("modes/checkTool")
    def check_tool(params: CheckToolParams) -> results.DecisionView:
        workspace, name = server.scope_of(params)
        session = checking.in_mode(workspace, name, params.mode)
        return views.decision(checking.check(workspace, session, params.call))

    @server.feature("modes/instructions")
    def instructions(params: AnyModeParams) -> results.InstructionsView:
        workspace, name = server.scope_of(params)
        return views.instructions_for(workspace, checking.in_mode(workspace, name, params.mode))

    @server.feature("modes/setAutoRun")
    def set_auto_run(params: SetAutoRunParams) -> results.ModeView:
        workspace, _ = server.scope_of(params)
        mode = preferences.set_auto_run(workspace, params.mode, params.auto_run, params.full_auto_run)
        return views.mode(workspace.state().catalog, mode)

    @server.feature("modes/trust")
    def set_trust(params: TrustParams) -> results.ModesView:
        workspace, _ = server.scope_of(params)
        trust.set_trust(workspace, trusted=params.trusted, shown=params.basis)
        return views.modes(workspace.state().catalog)

    @server.feature("modes/previewTrust")
    def preview_trust(params: Params) -> results.TrustPreviewView:
        workspace, _ = server.scope_of(params)
        return views.trust_preview(workspace)

    @server.feature("modes/accept")
    def accept(params: Params) -> results.AcceptedView:
        workspace, _ = server.scope_of(params)
        return views.accepted(accepting.accept(workspace))

    @server.feature("modes/setKeybinding")
    def set_keybinding(params: SetKeybindingParams) -> results.ModeView:
        workspace, _ = server.scope_of(params)
        mode = preferences.set_keybinding(workspace, params.mode, params.keybinding)
        return views.mode(workspace.state().catalog, mode)

"""The requests about modes, sessions and approvals."""

from lsp_server.lsp.features import params as p
from lsp_server.lsp.features.routes import Request, Routes
from lsp_server.store.approvals import Outcome
from lsp_server.workspace import asking, decisions, preferences, views
from lsp_server.workspace.asking import Ticket
from lsp_server.workspace.views import Json

routes = Routes()


@routes.on("modes/list")
def list_modes(request: Request, params: p.ListParams) -> Json:
    return {"modes": views.modes(request.workspace.catalog, everything=bool(params.all))}


@routes.on("modes/current")
def current(request: Request, params: p.Params) -> Json:
    return views.session(request.workspace, request.workspace.session(request.session))


@routes.on("modes/sessions")
def sessions(request: Request, params: p.Params) -> Json:
    request.workspace.session(request.editor.session)  # the client's own, even if nothing has used it yet
    return views.sessions(request.workspace)


@routes.on("modes/endSession")
def end_session(request: Request, params: p.Params) -> Json:
    request.workspace.end_session(request.session)
    return views.sessions(request.workspace)


@routes.on("modes/switch")
def switch(request: Request, params: p.ModeParams) -> Json:
    return views.session(request.workspace, request.workspace.switch(request.session, params.mode))


@routes.on("modes/requestSwitch")
async def request_switch(request: Request, params: p.RequestSwitchParams) -> Json:
    _, workspace, name = request
    result = asking.request_switch(workspace, name, params.mode, params.reason, params.who)
    if isinstance(result, Ticket):
        result = asking.switch_result(workspace, name, await request.outcome_of(result))
    return result._asdict()


@routes.on("modes/tools")
def tools(request: Request, params: p.AnyModeParams) -> Json:
    return views.tools(request.workspace, decisions.in_mode(request.workspace, request.session, params.mode))


@routes.on("modes/checkTool")
def check_tool(request: Request, params: p.CheckToolParams) -> Json:
    session = decisions.in_mode(request.workspace, request.session, params.mode)
    return decisions.check(request.workspace, session, params.call)._asdict()


@routes.on("modes/requestTool")
async def request_tool(request: Request, params: p.RequestToolParams) -> Json:
    _, workspace, name = request
    outcome: Outcome | None = None
    result = asking.request_tool(workspace, name, params.call, params.who)
    if isinstance(result, Ticket):
        outcome = await request.outcome_of(result)
        result = asking.tool_result(workspace, name, params.call, result, outcome)
    return result._asdict() | {"outcome": outcome}


@routes.on("modes/approvals")
def approvals(request: Request, params: p.Params) -> Json:
    return views.approvals(request.workspace)


@routes.on("modes/answer")
def answer(request: Request, params: p.AnswerParams) -> Json:
    workspace = request.workspace if params.workspace else request.editor.asked_in(params.id)
    return {
        "outcome": asking.answer(workspace, params.id, approve=params.approve, remember=bool(params.remember))
    }


@routes.on("modes/instructions")
def instructions(request: Request, params: p.AnyModeParams) -> Json:
    return views.briefing(
        request.workspace, decisions.in_mode(request.workspace, request.session, params.mode)
    )


@routes.on("modes/files")
def files(request: Request, params: p.Params) -> Json:
    return views.files(request.workspace)


@routes.on("modes/setAutoRun")
def set_auto_run(request: Request, params: p.SetAutoRunParams) -> Json:
    mode = preferences.set_auto_run(request.workspace, params.mode, params.auto_run, params.full_auto_run)
    return views.mode(request.workspace.catalog, mode)


@routes.on("modes/trust")
def trust(request: Request, params: p.TrustParams) -> Json:
    preferences.trust(request.workspace, trusted=params.trusted)
    return {"modes": views.modes(request.workspace.catalog)}


@routes.on("modes/setKeybinding")
def set_keybinding(request: Request, params: p.SetKeybindingParams) -> Json:
    mode = preferences.set_keybinding(request.workspace, params.mode, params.keybinding)
    return views.mode(request.workspace.catalog, mode)

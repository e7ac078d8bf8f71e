"""The `modes/*` requests."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lsp_server.lsp import params as p
from lsp_server.lsp.server import ModesServer
from lsp_server.store.approvals import Outcome
from lsp_server.workspace import asking, decisions, preferences, views
from lsp_server.workspace.asking import Ticket
from lsp_server.workspace.views import Json
from lsp_server.workspace.workspace import Workspace


class Scope(NamedTuple):
    """Where a request applies."""

    server: ModesServer
    workspace: Workspace
    session: str

    async def outcome_of(self, ticket: Ticket) -> Outcome:
        self.server.catch_up()  # the client that asked may be the one to answer
        return await asking.wait_async(self.workspace, ticket)


Handler = TypeVar("Handler", bound=Callable[[Scope, Any], Any])
HANDLERS: dict[str, Callable[[Scope, Any], Any]] = {}


def request(method: str) -> Callable[[Handler], Handler]:
    """Declare a request. The annotation of the handler's `params` says how they are structured."""

    def declare(handler: Handler) -> Handler:
        HANDLERS[method] = handler
        return handler

    return declare


def register(server: ModesServer) -> None:
    for method, handler in HANDLERS.items():
        server.feature(method)(_bound(server, handler))


def _bound(server: ModesServer, handler: Callable[[Scope, Any], Any]) -> Callable[[Json | None], Any]:
    def call(raw: Json | None) -> Any:
        params = p.structure(raw, handler.__annotations__["params"])
        workspace = server.folders.named(params.workspace)
        return handler(Scope(server, workspace, params.session or server.session), params)

    def at_once(raw: Json | None) -> Any:
        with server.replying():
            return call(raw)

    async def after_waiting(raw: Json | None) -> Any:
        with server.replying():
            return await call(raw)

    return after_waiting if inspect.iscoroutinefunction(handler) else at_once


@request("modes/list")
def list_modes(scope: Scope, params: p.ListParams) -> Json:
    return {"modes": views.modes(scope.workspace.catalog, everything=bool(params.all))}


@request("modes/current")
def current(scope: Scope, params: p.Params) -> Json:
    return views.session(scope.workspace, scope.workspace.session(scope.session))


@request("modes/sessions")
def sessions(scope: Scope, params: p.Params) -> Json:
    return views.sessions(scope.workspace)


@request("modes/endSession")
def end_session(scope: Scope, params: p.Params) -> Json:
    scope.workspace.end_session(scope.session)
    return views.sessions(scope.workspace)


@request("modes/switch")
def switch(scope: Scope, params: p.ModeParams) -> Json:
    return views.session(scope.workspace, scope.workspace.switch(scope.session, params.mode))


@request("modes/requestSwitch")
async def request_switch(scope: Scope, params: p.RequestSwitchParams) -> Json:
    _, workspace, name = scope
    result = asking.request_switch(workspace, name, params.mode, params.reason, params.who)
    if isinstance(result, Ticket):
        result = asking.switch_result(workspace, name, await scope.outcome_of(result))
    return result._asdict()


@request("modes/tools")
def tools(scope: Scope, params: p.AnyModeParams) -> Json:
    return views.tools(scope.workspace, decisions.in_mode(scope.workspace, scope.session, params.mode))


@request("modes/checkTool")
def check_tool(scope: Scope, params: p.CheckToolParams) -> Json:
    session = decisions.in_mode(scope.workspace, scope.session, params.mode)
    return decisions.check(scope.workspace, session, params.call)._asdict()


@request("modes/requestTool")
async def request_tool(scope: Scope, params: p.RequestToolParams) -> Json:
    _, workspace, name = scope
    outcome: Outcome | None = None
    result = asking.request_tool(workspace, name, params.call, params.who)
    if isinstance(result, Ticket):
        outcome = await scope.outcome_of(result)
        result = asking.tool_result(workspace, name, params.call, result, outcome)
    return result._asdict() | {"outcome": outcome}


@request("modes/approvals")
def approvals(scope: Scope, params: p.Params) -> Json:
    return views.approvals(scope.workspace)


@request("modes/answer")
def answer(scope: Scope, params: p.AnswerParams) -> Json:
    workspace = scope.workspace if params.workspace else scope.server.asked_in(params.id)
    return {
        "outcome": asking.answer(workspace, params.id, approve=params.approve, remember=bool(params.remember))
    }


@request("modes/instructions")
def instructions(scope: Scope, params: p.AnyModeParams) -> Json:
    return views.briefing(scope.workspace, decisions.in_mode(scope.workspace, scope.session, params.mode))


@request("modes/files")
def files(scope: Scope, params: p.Params) -> Json:
    return views.files(scope.workspace)


@request("modes/setAutoRun")
def set_auto_run(scope: Scope, params: p.SetAutoRunParams) -> Json:
    mode = preferences.set_auto_run(scope.workspace, params.mode, params.auto_run, params.full_auto_run)
    return views.mode(scope.workspace.catalog, mode)


@request("modes/trust")
def trust(scope: Scope, params: p.TrustParams) -> Json:
    preferences.trust(scope.workspace, trusted=params.trusted)
    return {"modes": views.modes(scope.workspace.catalog)}


@request("modes/setKeybinding")
def set_keybinding(scope: Scope, params: p.SetKeybindingParams) -> Json:
    mode = preferences.set_keybinding(scope.workspace, params.mode, params.keybinding)
    return views.mode(scope.workspace.catalog, mode)

"""From a `modes/*` request to its handler."""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features import params as p
from lsp_server.lsp.features.server import ModesServer
from lsp_server.store.approvals import Outcome
from lsp_server.workspace import asking
from lsp_server.workspace.asking import Ticket
from lsp_server.workspace.views import Json
from lsp_server.workspace.workspace import Workspace


class Request(NamedTuple):
    """Where a request applies."""

    server: ModesServer
    workspace: Workspace
    session: str

    @property
    def editor(self) -> Editor:
        return self.server.editor

    async def outcome_of(self, ticket: Ticket) -> Outcome:
        self.editor.catch_up()  # the client that asked may be the one to answer
        return await asking.wait_async(self.workspace, ticket)


Handler = TypeVar("Handler", bound=Callable[[Request, Any], Any])


class Routes:
    """A module's requests. The annotation of a handler's `params` says how they are structured."""

    def __init__(self) -> None:
        self.handlers: dict[str, Callable[[Request, Any], Any]] = {}

    def on(self, method: str) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            self.handlers[method] = handler
            return handler

        return declare

    def register(self, server: ModesServer) -> None:
        for method, handler in self.handlers.items():
            server.feature(method)(_bound(server, handler))


def _bound(server: ModesServer, handler: Callable[[Request, Any], Any]) -> Callable[[Json | None], Any]:
    def call(raw: Json | None) -> Any:
        params = p.structure(raw, handler.__annotations__["params"])
        workspace = server.editor.folders.named(params.workspace)
        return handler(Request(server, workspace, params.session or server.editor.session), params)

    def at_once(raw: Json | None) -> Any:
        with server.replying():
            return call(raw)

    async def after_waiting(raw: Json | None) -> Any:
        with server.replying():
            return await call(raw)

    return after_waiting if inspect.iscoroutinefunction(handler) else at_once

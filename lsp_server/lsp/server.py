"""The server: pygls's, with what we know of the editor."""

import asyncio
import functools
import inspect
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.lsp.server import LanguageServer

from lsp_server import __version__
from lsp_server.lsp.buffers import Buffers
from lsp_server.lsp.capabilities import ClientSupport
from lsp_server.lsp.converter import create_converter
from lsp_server.lsp.folders import OpenFolders
from lsp_server.lsp.overrides import ModesProtocol
from lsp_server.lsp.transport import Inbox, Outbox
from lsp_server.lsp.worker import Worker
from lsp_server.model.approvals import Approval
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted, without_controls
from lsp_server.protocol.params import Params
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

logger = logging.getLogger(__name__)

F = TypeVar("F", bound=Callable[..., Any])


class ModesServer(LanguageServer):
    """A handler is registered with `request`, or with pygls's `feature` or `command`. It may raise a `Refusal`."""

    protocol: ModesProtocol

    def __init__(self, host: Host, folder: str, session: str) -> None:
        super().__init__(
            "agent-modes", __version__, protocol_cls=ModesProtocol, converter_factory=create_converter
        )
        self.host = host
        self.session = session  # for a request that names none
        self.client = ClientSupport()
        self.folders = OpenFolders(host, folder)
        self.buffers = Buffers()
        self.checks = Worker()
        self.authoring = Worker()  # so that diagnostics never queue behind an outline
        self.shown_approvals: dict[str, Approval] = {}  # the pending ones that the client has been told of
        self.send_changes: Callable[[], None] = lambda: None  # `features/notifications.py` sets this

    def feature(self, feature_name: str, options: Any | None = None) -> Callable[[F], F]:
        register = super().feature(feature_name, options)
        return lambda handler: register(self._guarded(handler))

    def command(self, command_name: str) -> Callable[[F], F]:
        register = super().command(command_name)
        return lambda handler: register(self._guarded(handler))

    def request(self, method: str) -> Callable[[F], F]:
        """Register one of our requests. Its handler takes the workspace that it applies to, and the params."""
        register = super().feature(method)
        return lambda handler: register(self._guarded(handler, self._with_workspace))

    def session_of(self, params: Params) -> str:
        return params.session or self.session

    def warn_if_unsaved(self, picked: Mode) -> None:
        if picked.path and self.buffers.unsaved(picked.path):
            notice = "as it is saved. Your edits to its file count once you save them."
            self.tell(f"The mode is {quoted(picked.slug)} {notice}", types.MessageType.Warning)

    def tell(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        self.window_show_message(types.ShowMessageParams(kind, inert(text)))

    async def serve_stdio(self) -> int:
        """Serve until the client leaves, and return the exit code."""
        self.protocol.set_writer(Outbox(), include_headers=False)
        inbox = Inbox()
        try:
            while (frame := await inbox.get()) is not None:
                self.protocol.receive(frame)
                # Let a handler start, or a cancelled one end, so that messages take effect in their order.
                await asyncio.sleep(0)
        except SystemExit:
            pass  # pygls has handled `exit`
        return 0 if self.protocol.stage == "shut down" else 1

    def report_server_error(self, error: Exception, source: Any) -> None:
        """Log a fault of ours. pygls would show it to the user, and a refusal too, which has had its reply."""
        if isinstance(error, JsonRpcInternalError) or not isinstance(error, JsonRpcException):
            logger.error("A handler failed.", exc_info=True)

    def _with_workspace(self, params: Params) -> tuple[Workspace, Params]:
        if params.document:
            workspace = self.folders.holding(params.document, params.workspace)
            self.folders.visit(workspace)
        else:
            workspace = self.folders.named(params.workspace)
        return workspace, params

    def _guarded(self, handler: F, prepare: Callable[..., tuple[object, ...]] = lambda *given: given) -> F:
        @functools.wraps(handler)
        def at_once(*arguments: object) -> object:
            with self._handling():
                return handler(*prepare(*arguments))

        @functools.wraps(handler)
        async def after_waiting(*arguments: object) -> object:
            with self._handling():
                return await handler(*prepare(*arguments))

        return cast(F, after_waiting if inspect.iscoroutinefunction(handler) else at_once)

    @contextmanager
    def _handling(self) -> Iterator[None]:
        """Turn a refusal into an error, and let the client hear of what a handler changed before the reply."""
        before = self.host.writes
        try:
            yield
        except Refusal as refusal:
            logger.info("Refused (%s): %s", refusal.code, refusal)
            raise JsonRpcException(
                str(refusal), types.LSPErrorCodes.RequestFailed, {"code": refusal.code}
            ) from None
        finally:
            if self.host.writes != before:
                self.send_changes()


def inert(text: str) -> str:
    """Keep a message as text. Some editors turn `[label](command:...)` into a live link."""
    return without_controls(text).replace("](", "] (")

"""The pygls server that the features register with."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.lsp.server import LanguageServer

from lsp_server import __version__
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features.convert import CONVERTER
from lsp_server.lsp.features.protocol import Protocol
from lsp_server.lsp.messages import REQUEST_FAILED
from lsp_server.model.refusal import Refusal


class ModesServer(LanguageServer):
    protocol: Protocol

    def __init__(self, editor: Editor) -> None:
        super().__init__(
            "agent-modes", __version__, protocol_cls=Protocol, converter_factory=lambda: CONVERTER
        )
        self.protocol.set_writer(editor.outbox, include_headers=False)
        self.editor = editor

    @contextmanager
    def replying(self) -> Iterator[None]:
        """Turns a refusal into an error, and lets the client hear of what it changed before the reply."""
        before = self.editor.host.writes
        try:
            yield
        except Refusal as refusal:
            raise JsonRpcException(str(refusal), REQUEST_FAILED, {"code": refusal.code}) from None
        finally:
            if self.editor.host.writes != before:
                self.editor.catch_up()

    def report_server_error(self, error: Exception, source: Any) -> None:
        """A refusal has had its reply. Anything else is a fault of ours, and belongs in the log."""
        if isinstance(error, JsonRpcInternalError) or not isinstance(error, JsonRpcException):
            traceback.print_exc(file=sys.stderr)

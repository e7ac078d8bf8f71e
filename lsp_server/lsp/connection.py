"""One client, from `initialize` to `exit`. Every request gets exactly one reply."""

import asyncio
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from lsp_server.lsp import handshake, sync
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.messages import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    INVALID_REQUEST,
    NOT_INITIALIZED,
    Id,
    Malformed,
    Message,
    Rejected,
    parse,
)
from lsp_server.lsp.transport import Inbox

if TYPE_CHECKING:
    from lsp_server.lsp.features.protocol import Protocol

_OPENING_SECONDS = 0.05  # for the editor to open its documents, from its first message after `initialize`
_INITIALIZED = "initialized"
# What editors send first. None of it depends on which documents are open.
_CAN_WAIT = {
    _INITIALIZED,
    "$/setTrace",
    "workspace/didChangeConfiguration",
    "modes/current",
    "modes/list",
    "modes/tools",
}
_GONE = Message("exit", None, {})


class Connection:
    def __init__(self, editor: Editor, inbox: Inbox, load_features: Callable[[], "Protocol"]) -> None:
        self._editor = editor
        self._inbox = inbox
        self._load_features = load_features
        self._is_initialized = self._is_shut_down = self._has_exited = False

    @cached_property
    def _features(self) -> "Protocol":
        return self._load_features()

    async def serve(self) -> int:
        """Returns the exit code."""
        while not (self._is_initialized or self._has_exited):
            await self._take(await self._next())
        if not self._has_exited:
            await self._take_documents_first()
        while not self._has_exited:
            await self._take(await self._next())
        return 0 if self._is_shut_down else 1

    async def _take_documents_first(self) -> None:
        """Loading the features takes half a second, and Neovim needs them before it has opened a file.

        So for a moment what can wait does, and a document has its diagnostics first.
        """
        message, waiting = await self._next(), []
        with suppress(TimeoutError):
            async with asyncio.timeout(_OPENING_SECONDS):
                while message.method == sync.DID_OPEN or message.method in _CAN_WAIT:
                    if message.method == sync.DID_OPEN:
                        await self._take(message)
                    else:
                        waiting.append(message)
                    message = await self._next()
                waiting.append(message)
        for message in waiting:
            await self._take(message)

    async def _next(self) -> Message:
        while (frame := await self._inbox.get()) is not None:
            try:
                return parse(frame)
            except Rejected as rejected:
                self._editor.outbox.send(rejected.reply)
        return _GONE

    async def _take(self, message: Message) -> None:
        if message.method == "exit":
            self._has_exited = True
        elif message.method is not None and message.id is not None:
            try:
                await self._answer(message.id, message.method, message)
            except Rejected as rejected:
                self._editor.outbox.send(rejected.reply)
        elif self._is_initialized and not self._is_shut_down:
            await self._accept(message)

    async def _answer(self, id: Id, method: str, request: Message) -> None:
        if self._is_shut_down or (self._is_initialized and method == "initialize"):
            raise Rejected(id, INVALID_REQUEST, f"It is too late for {method}.")
        if method == "initialize":
            self._initialize(id, request)
        elif not self._is_initialized:
            raise Rejected(id, NOT_INITIALIZED, "Send initialize first.")
        elif method == _INITIALIZED or method in sync.HANDLERS:  # a notification, sent as a request
            await self._accept(request)
            self._editor.outbox.send({"id": id, "result": None})
        else:
            await self._features.answer(id, method, request)
            self._is_shut_down = self._features.is_shut_down

    def _initialize(self, id: Id, request: Message) -> None:
        try:
            result = handshake.initialize(self._editor, request.params)
        except Malformed as error:
            raise Rejected(id, INVALID_PARAMS, str(error)) from None
        except Exception as error:
            traceback.print_exc()
            raise Rejected(id, INTERNAL_ERROR, f"Cannot start: {error}") from None
        self._editor.outbox.send({"id": id, "result": result})
        self._is_initialized = True

    async def _accept(self, message: Message) -> None:
        """A notification or a response. Neither may be answered, however wrong it is."""
        if (handler := sync.HANDLERS.get(message.method or "")) is None:
            return await self._features.accept(message)
        try:
            handler(self._editor, message.params)
        except Malformed as error:
            print(f"Ignored {message.method}. {error}", file=sys.stderr)
        except Exception:
            traceback.print_exc()

"""Handing a message to pygls, such that a request gets exactly one reply."""

import asyncio
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol

from lsp_server.lsp.messages import INVALID_REQUEST, Id, Message, Rejected

_NOTIFICATIONS = (types.INITIALIZED, types.CANCEL_REQUEST)


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        # Of pygls's own handlers, those for documents split lines at U+2028, and most leak a future.
        for method in self.fm.builtin_features.keys() - {types.SHUTDOWN}:
            del self.fm.builtin_features[method]

    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    async def answer(self, id: Id, method: str, request: Message) -> None:
        if id in self._request_futures:
            raise Rejected(id, INVALID_REQUEST, "A request with this id is still waiting for its reply.")
        if method not in self.fm.features and method not in self.fm.builtin_features:
            raise Rejected(id, types.ErrorCodes.MethodNotFound, f"Unknown method: {method}")
        self._handle_request(id, method, self._params(id, method, request))
        if id in self._request_futures:
            await asyncio.sleep(0)  # let a handler that waits get started, so that requests keep their order

    async def accept(self, message: Message) -> None:
        """A notification or a response."""
        with suppress(JsonRpcException, AttributeError, TypeError):
            if message.method is None:
                self.handle_message(self.structure_message(message.whole))
            elif message.method in _NOTIFICATIONS:
                whole = {key: value for key, value in message.whole.items() if key != "id"}
                self.handle_message(self.structure_message(whole))
        await asyncio.sleep(0)  # let a cancelled handler withdraw its approval before an answer can come

    def _params(self, id: Id, method: str, request: Message) -> Any:
        if method == types.SHUTDOWN:
            return None
        if self.get_message_type(method) is None:
            return request.params  # our own handlers structure theirs strictly, where pygls would guess
        try:
            return self.structure_message(request.whole).params
        except JsonRpcException as error:
            raise Rejected(id, error.code, error.message) from None

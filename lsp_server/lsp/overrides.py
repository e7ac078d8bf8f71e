"""Where pygls 3 is overridden. Each override names the fault that forces it."""

import json
import logging
from collections.abc import Generator
from typing import Any, Literal

import attrs
import cattrs
from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcParseError,
    JsonRpcServerNotInitialized,
)
from pygls.protocol import JsonRPCNotification, JsonRPCRequestMessage, LanguageServerProtocol, lsp_method

from lsp_server.lsp.folders import require_readable_uris
from lsp_server.lsp.transport import Frame, Oversized
from lsp_server.model import limits
from lsp_server.protocol import methods, structuring

logger = logging.getLogger(__name__)

Stage = Literal["new", "initialized", "shut down"]
Message = dict[str, Any]

_DOCUMENT_SYNC = (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE)


class ModesProtocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.stage: Stage = "new"
        # pygls's documents also break lines at U+2028, and each of its handlers for them leaks a future.
        for method in _DOCUMENT_SYNC:
            del self.fm.builtin_features[method]

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(self, params: types.InitializeParams) -> Generator[Any, Any, types.InitializeResult]:
        """pygls has no way to announce an `experimental` capability, and takes a bad URI for its own fault."""
        require_readable_uris(params)
        result: types.InitializeResult = yield from super().lsp_initialize(params)
        result.capabilities.experimental = {"modes": {"version": methods.VERSION}}
        self.stage = "initialized"
        return result

    @lsp_method(types.SHUTDOWN)
    def lsp_shutdown(self, *arguments: Any) -> Generator[Any, Any, None]:
        yield from super().lsp_shutdown(*arguments)
        self.stage = "shut down"

    def receive(self, frame: Frame) -> None:
        """Hand a message to pygls, or else answer it with an error. pygls leaves what it cannot read unanswered."""
        id = frame.id if isinstance(frame, Oversized) else None
        try:
            message = _decoded(frame)
            id = message.get("id")
            if "method" not in message and message.keys() & {"result", "error"}:
                self._receive_response(message)
            elif not isinstance(message.get("method"), str) or message.get("jsonrpc") != self.VERSION:
                raise JsonRpcInvalidRequest('A message needs "jsonrpc": "2.0" and a method.')
            elif id is not None and message["method"] != types.EXIT:
                self._receive_request(id, message)
            elif self._is_notification(message["method"]):  # pygls would run a request's handler too
                self._receive_notification(message)
        except JsonRpcException as error:
            logger.info("Rejected the message %s: %s", id, error.message)
            self._reply(id, error=self._converter.unstructure(error.to_response_error()))

    def _receive_request(self, id: int | str, message: Message) -> None:
        """pygls serves requests before `initialize`, drops them after `shutdown`, and mixes up equal ids."""
        method = message["method"]
        logger.debug("Request %s: %s", id, method)
        if self.stage == "shut down" or (self.stage == "initialized" and method == types.INITIALIZE):
            raise JsonRpcInvalidRequest(f"It is too late for {method}.")
        if self.stage == "new" and method != types.INITIALIZE:
            raise JsonRpcServerNotInitialized("Send initialize first.")
        if id in self._request_futures:
            raise JsonRpcInvalidRequest("A request with this id is still waiting for its reply.")
        if self._is_notification(method):  # some clients give every message an id
            self._receive_notification(message)
            self._reply(id, result=None)
        else:
            params = self._params(method, message.get("params"))
            self.handle_message(JsonRPCRequestMessage(id, method, self.VERSION, params))

    def _receive_notification(self, message: Message) -> None:
        method = message["method"]
        if self.stage != "initialized" and method != types.EXIT:
            return
        try:
            params = self._params(method, message.get("params") or {})
        except JsonRpcInvalidParams as error:
            logger.warning("Ignored %s: %s", method, error.message)
        else:
            self.handle_message(JsonRPCNotification(method, self.VERSION, params))

    def _receive_response(self, response: Message) -> None:
        try:
            self.handle_message(self.structure_message(response))
        except (JsonRpcException, AttributeError):
            logger.warning("Ignored a response that is malformed.")

    def _params(self, method: str, raw: object) -> object:
        """Structure a message's params. pygls would turn ours into unchecked tuples, and names no faulty field."""
        try:
            if signature := methods.REQUESTS.get(method):
                return structuring.structure(raw, signature.params)
            kind: Any = types.METHOD_TO_TYPES.get(method, (None, None, None))[2]
            if kind is None:
                return None
            if not isinstance(raw, dict):
                raise structuring.BadParams("The params must be an object.")
            return self._converter.structure(raw, kind)
        except cattrs.BaseValidationError as error:
            raise JsonRpcInvalidParams(structuring.in_words(error, "params")) from None
        except (structuring.BadParams, RecursionError) as error:
            raise JsonRpcInvalidParams(str(error)) from None

    def _is_notification(self, method: str) -> bool:
        kind = self.get_message_type(method)
        return kind is not None and "id" not in attrs.fields_dict(kind)

    def _reply(self, id: int | str | None, **outcome: object) -> None:
        assert self.writer
        self.writer.write(json.dumps({"jsonrpc": self.VERSION, "id": id, **outcome}).encode())


def _decoded(frame: Frame) -> Message:
    if isinstance(frame, Oversized):
        why = f"A message is limited to {limits.MESSAGE_BYTES // limits.MIB} MiB."
        raise JsonRpcException(why, types.LSPErrorCodes.RequestFailed, {"code": "limit"})
    try:
        message = json.loads(frame)
    except (ValueError, RecursionError) as error:
        raise JsonRpcParseError(f"Not JSON: {error}") from None
    if not isinstance(message, dict) or type(message.get("id")) not in (int, str, type(None)):
        raise JsonRpcInvalidRequest("A message must be an object, and its id a whole number or a string.")
    return message

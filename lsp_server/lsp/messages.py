"""From a frame to a JSON-RPC message, or to the error that answers it."""

import json
import re
from typing import Any, NamedTuple, TypeVar

from lsp_server.model import limits
from lsp_server.workspace.views import Json

JSON_RPC = "2.0"
NOT_JSON, INVALID_REQUEST, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32600, -32602, -32603
NOT_INITIALIZED, REQUEST_FAILED = -32002, -32803

_LEADING_ID = re.compile(rb'\s*\{[^{]*?"id"\s*:\s*(-?[0-9]+|"[\w-]*")')
_TRAILING_ID = re.compile(rb'"id"\s*:\s*(-?[0-9]+|"[\w-]*")[^{}]*\}\s*$')

_KINDS: dict[type, str] = {dict: "an object", list: "a list", str: "a string"}

Id = int | str
Value = TypeVar("Value")


class Oversized(NamedTuple):
    """The two ends of a message that was too large to keep."""

    head: bytes
    tail: bytes


Frame = bytes | Oversized


class Message(NamedTuple):
    method: str | None  # None in a response
    id: Id | None  # None in a notification
    whole: Json

    @property
    def params(self) -> Any:
        return self.whole.get("params")


class Rejected(Exception):
    """A message that reaches no handler."""

    def __init__(self, id: Id | None, code: int, message: str, **more: object) -> None:
        super().__init__(message)
        self.reply = {"id": id, "error": {"code": code, "message": message, **more}}


class Malformed(Exception):
    """Params that do not have the protocol's shape."""


def field(holder: object, name: str, kind: type[Value]) -> Value:
    value = holder.get(name) if isinstance(holder, dict) else None
    if not isinstance(value, kind):
        raise Malformed(f'"{name}" must be {_KINDS[kind]}.')
    return value


def number(holder: Json, name: str) -> int:
    """Takes `4.0` and `"4"` too, as pygls does in a request."""
    try:
        return int(holder[name])
    except (KeyError, TypeError, ValueError, OverflowError):
        raise Malformed(f'"{name}" must be a whole number.') from None


def parse(frame: Frame) -> Message:
    if isinstance(frame, Oversized):
        found = _LEADING_ID.match(frame.head) or _TRAILING_ID.search(frame.tail)
        why = f"A message is limited to {limits.MESSAGE_BYTES // limits.MIB} MiB."
        raise Rejected(_decoded(found[1]) if found else None, REQUEST_FAILED, why, data={"code": "limit"})
    whole = _decoded(frame)
    if not isinstance(whole, dict) or type(id := whole.get("id")) not in (int, str, type(None)):
        why = "A message must be an object, and its id a whole number or a string."
        raise Rejected(None, INVALID_REQUEST, why)
    method = whole.get("method")
    is_response = method is None and ("result" in whole or "error" in whole)
    if not is_response and not (isinstance(method, str) and whole.get("jsonrpc") == JSON_RPC):
        raise Rejected(id, INVALID_REQUEST, 'A message needs "jsonrpc": "2.0" and a method.')
    return Message(method, id, whole)


def _decoded(text: bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Rejected(None, NOT_JSON, f"Not JSON: {error}") from None

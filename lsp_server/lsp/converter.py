"""lsprotocol's converter, overridden where it would refuse a client that works, or accept a wrong message."""

from collections.abc import Sequence
from functools import partial
from types import NoneType
from typing import Any, get_args, get_origin

import attrs
from cattrs import Converter
from lsprotocol import converters, types

from lsp_server.protocol.structuring import camel_case

_LARGEST = 2**31 - 1


def create_converter() -> Converter:
    converter = converters.get_converter()
    # lsprotocol turns any value into a string, so a text of null would open as "None".
    converter.register_structure_hook(str, _text)
    # It refuses all capabilities for one that is odd, or newer than itself.
    converter.register_structure_hook(types.ClientCapabilities, partial(_capabilities, converter))
    # It insists on fields that we never read, and that simple clients leave out.
    _give_defaults(converter, types.WorkspaceFolder, name="")
    _give_defaults(converter, types.TextDocumentItem, languageId="")
    _give_defaults(converter, types.WorkspaceFoldersChangeEvent, added=[], removed=[])
    _give_defaults(converter, types.InitializeParams, rootUri=None, rootPath=None, workspaceFolders=None)
    # It refuses the huge numbers by which some clients mean "to the end".
    converter.register_structure_hook(types.Position, _position)
    # It takes a `range` of null for a range.
    change = types.TextDocumentContentChangePartial | types.TextDocumentContentChangeWholeDocument
    converter.register_structure_hook(change, partial(_content_change, converter))
    return converter


def _text(value: object, _: type) -> str:
    if not isinstance(value, str):
        raise ValueError("expected a string")
    return value


def _position(data: dict[str, Any], _: type) -> types.Position:
    return types.Position(min(int(data["line"]), _LARGEST), min(int(data["character"]), _LARGEST))


def _content_change(converter: Converter, data: dict[str, object], _: type) -> object:
    if data.get("range") is None:
        return converter.structure(data, types.TextDocumentContentChangeWholeDocument)
    return converter.structure(data, types.TextDocumentContentChangePartial)


def _give_defaults(converter: Converter, kind: type, **defaults: object) -> None:
    """Let these fields be missing, or be empty in another way than LSP says."""
    strict = converter.get_structure_hook(kind)

    def structure(data: object, _: type) -> object:
        if isinstance(data, dict):
            data = data | {key: default for key, default in defaults.items() if not data.get(key)}
        return strict(data, kind)

    converter.register_structure_hook(kind, structure)


def _capabilities(converter: Converter, data: object, kind: type) -> object:
    capabilities = _readable_part(converter, data, kind)
    if capabilities is None:
        raise ValueError("expected an object")
    return capabilities


def _readable_part(converter: Converter, data: object, kind: Any) -> object:
    """Structure as much of `data` as is valid. Return None if nothing is."""
    if data is None:
        return None
    options = [option for option in get_args(kind) if option is not NoneType]
    if NoneType in get_args(kind) and len(options) == 1:
        [kind] = options
    try:
        if attrs.has(kind):
            return _readable_object(converter, data, kind)
        if get_origin(kind) is Sequence and isinstance(data, list):
            items = (_readable_part(converter, item, get_args(kind)[0]) for item in data)
            return [item for item in items if item is not None and not isinstance(item, list)]
        return converter.structure(data, kind)
    except Exception:  # lsprotocol's hooks and validators raise every kind
        return None


def _readable_object(converter: Converter, data: object, kind: type) -> object:
    if data == []:  # Neovim sends an empty table as a list
        data = {}
    if not isinstance(data, dict):
        return None
    fields = attrs.fields(kind)
    return kind(
        **{
            each.name: _readable_part(converter, data.get(camel_case(each.name)), each.type)
            for each in fields
        }
    )

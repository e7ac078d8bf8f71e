"""From JSON to the params of a request. Nothing is coerced, and an error names the field at fault."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, override

from lsp_server.diagnostics.spelling import nearest
from lsp_server.model import keybindings
from lsp_server.model.words import quoted
from lsp_server.protocol import times
from lsp_server.protocol.params import Chord, Name, Natural, Params, Since
from lsp_server.syntax.tree import well_formed

P = TypeVar("P", bound=Params)


class BadParams(Exception):
    """Params that do not have the protocol's shape."""


def structure(raw: object, kind: type[P]) -> P:
    if raw is None or raw == []:  # Neovim sends an empty table as a list
        raw = {}
    if not isinstance(raw, dict):
        raise BadParams("The params must be an object.")
    # Unknown fields are ignored, for the sake of newer clients. But ignoring `targetmode` would allow more.
    fields = wire_names(kind).values()
    for key in raw.keys() - fields:
        if meant := nearest(key, fields):
            raise BadParams(f'{quoted(key)} is not a field: did you mean "{meant}"?')
    try:
        return _converter.structure(raw, kind)
    except cattrs.BaseValidationError as error:
        raise BadParams(in_words(error, "params")) from None


def in_words(error: cattrs.BaseValidationError, path: str) -> str:
    """Say what is wrong with each field, by its name on the wire."""
    faults = cattrs.transform_error(error, path=path, format_exception=_fault)
    parts = (fault.rpartition(" @ ") for fault in faults)
    return "; ".join(f"{what} @ {camel_case(where)}" for what, _, where in parts)


def camel_case(name: str) -> str:
    return re.sub("_([a-z])", lambda found: found[1].upper(), name)


def wire_names(kind: type) -> dict[str, str]:
    return {field.name: camel_case(field.name) for field in attrs.fields(kind)}


def _fault(error: BaseException, _: object) -> str:
    return "a value is required" if isinstance(error, KeyError) else str(error)


def _exactly(
    kind: type, words: str, convert: Callable[[Any], Any] = lambda value: value
) -> Callable[..., Any]:
    def hook(value: object, _: object = None) -> Any:
        if type(value) is not kind:
            raise ValueError(f"expected {words}")
        return convert(value)

    return hook


def _name(value: str) -> str:
    if not 0 < len(value) <= 200:
        raise ValueError("expected a name of 1 to 200 characters")
    return well_formed(value)


def _natural(value: int) -> int:
    if value < 0:
        raise ValueError("expected a number that is not negative")
    return min(value, 2**31)


_text = _exactly(str, "a string", well_formed)

_converter = cattrs.Converter()
_converter.register_structure_hook(str, _text)
_converter.register_structure_hook(bool, _exactly(bool, "true or false"))
_converter.register_structure_hook(Name, _exactly(str, "a string", _name))
_converter.register_structure_hook(Chord, _exactly(str, "a string", keybindings.normalise))
_converter.register_structure_hook(Since, _exactly(str, "a string", times.moment))
_converter.register_structure_hook(Natural, _exactly(int, "a whole number", _natural))
_converter.register_structure_hook_func(
    lambda kind: kind == list[str], _exactly(list, "a list of strings", lambda items: list(map(_text, items)))
)
_converter.register_structure_hook_func(lambda kind: kind == dict[str, Any], _exactly(dict, "an object"))
_converter.register_structure_hook_factory(
    attrs.has,
    lambda kind: make_dict_structure_fn(
        kind,
        _converter,
        **{name: override(rename=wire) for name, wire in wire_names(kind).items()},  # type: ignore[arg-type]
    ),
)

"""The params of our requests, structured strictly: nothing is coerced."""

from collections.abc import Callable
from typing import Any, NewType, TypeVar

import attrs
import cattrs
from cattrs.gen import make_dict_structure_fn, override
from pygls.exceptions import JsonRpcInvalidParams

from lsp_server.diagnostics.spelling import nearest
from lsp_server.model import keybindings
from lsp_server.model.modes import Scope
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Call
from lsp_server.syntax.tree import well_formed
from lsp_server.workspace.asking import Asker

Name = NewType("Name", str)
Chord = NewType("Chord", str)
Natural = NewType("Natural", int)


@attrs.frozen(kw_only=True, slots=False)
class Params:
    workspace: str | None = None
    session: Name | None = None


@attrs.frozen(kw_only=True, slots=False)
class ListParams(Params):
    all: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class ModeParams(Params):
    mode: str


@attrs.frozen(kw_only=True, slots=False)
class AnyModeParams(Params):
    mode: str | None = None


@attrs.frozen(kw_only=True, slots=False)
class AskingParams(Params):
    asker: str | None = None
    tool_call_id: str | None = None
    timeout_ms: Natural | None = None

    @property
    def who(self) -> Asker:
        return Asker(
            self.asker, self.tool_call_id, None if self.timeout_ms is None else self.timeout_ms / 1000
        )


@attrs.frozen(kw_only=True, slots=False)
class CallParams(Params):
    tool: str
    paths: list[str] | None = None
    command: str | None = None
    server: str | None = None
    target_mode: str | None = None

    @property
    def call(self) -> Call:
        return Call(self.tool, tuple(self.paths or ()), self.command, self.server, self.target_mode)


@attrs.frozen(kw_only=True, slots=False)
class RequestSwitchParams(ModeParams, AskingParams):
    reason: str | None = None


@attrs.frozen(kw_only=True, slots=False)
class CheckToolParams(CallParams, AnyModeParams):
    pass


@attrs.frozen(kw_only=True, slots=False)
class RequestToolParams(CallParams, AskingParams):
    pass


@attrs.frozen(kw_only=True, slots=False)
class AnswerParams(Params):
    id: str
    approve: bool
    remember: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class SetAutoRunParams(ModeParams):
    auto_run: bool | None = None
    full_auto_run: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class TrustParams(Params):
    trusted: bool


@attrs.frozen(kw_only=True, slots=False)
class SetKeybindingParams(ModeParams):
    keybinding: Chord | None


@attrs.frozen(kw_only=True, slots=False)
class SaveParams(Params):
    definition: dict[str, Any]
    scope: Scope


@attrs.frozen(kw_only=True, slots=False)
class DeleteParams(ModeParams):
    scope: Scope | None = None


@attrs.frozen(kw_only=True, slots=False)
class StartRunParams(AnyModeParams):
    prompt: str
    agent: str | None = None
    models: list[str] | None = None
    count: Natural | None = None
    allow: list[str] | None = None
    include_uncommitted: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class RunParams(Params):
    id: str


@attrs.frozen(kw_only=True, slots=False)
class RunLogsParams(RunParams):
    offset: Natural | None = None


@attrs.frozen(kw_only=True, slots=False)
class FollowUpParams(RunParams):
    prompt: str


@attrs.frozen(kw_only=True, slots=False)
class TakeRunParams(RunParams):
    allow_protected: bool | None = None


P = TypeVar("P", bound=Params)


def structure(raw: object, kind: type[P]) -> P:
    """Raises the error -32602, which names the field at fault."""
    raw = {} if raw is None or raw == [] else raw  # Neovim sends an empty table as a list
    if not isinstance(raw, dict):
        raise JsonRpcInvalidParams("The params must be an object.")
    # Unknown fields are ignored, for the sake of newer clients. But ignoring `targetmode` would allow more.
    fields = wire_names(kind).values()
    for key in raw.keys() - fields:
        if meant := nearest(key, fields):
            raise JsonRpcInvalidParams(f'{quoted(key)} is not a field: did you mean "{meant}"?')
    try:
        return _converter.structure(raw, kind)
    except cattrs.BaseValidationError as error:
        faults = "; ".join(cattrs.transform_error(error, path="params", format_exception=_in_words))
        for name, on_the_wire in wire_names(kind).items():
            faults = faults.replace(f"params.{name}", f"params.{on_the_wire}")
        raise JsonRpcInvalidParams(faults) from None


def wire_names(kind: type) -> dict[str, str]:
    """Each field's name in camelCase."""
    parts = {field.name: field.name.split("_") for field in attrs.fields(kind)}
    return {name: first + "".join(map(str.title, rest)) for name, (first, *rest) in parts.items()}


def _in_words(error: BaseException, _: object) -> str:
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

"""What is under the pointer."""

from collections.abc import Callable
from typing import NamedTuple

from lsp_server.authoring import explanations
from lsp_server.authoring.outline import section_at
from lsp_server.authoring.places import is_key_of_mode, keys_at, place_of
from lsp_server.authoring.scanner import Token, scan_entry
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.deny_entries import fault_of
from lsp_server.diagnostics.patterns import compile_error
from lsp_server.model import limits, tools
from lsp_server.model.modes import Mode
from lsp_server.syntax.tree import Span


class Hover(NamedTuple):
    span: Span
    markdown: str
    pattern: str | None = None  # a `fileRegex`, whose matches the caller may add
    file_pattern: str | None = None  # the same for an entry of `deny.read` or `deny.edit`
    is_example: bool = False  # the caller may add its decision
    is_extension: bool = False  # the caller may give the whole mode instead


def hover(text: str, offset: int, beneath: Callable[[str], Mode | None]) -> Hover | None:
    """Explain what is at `offset`. `beneath` gives the definition that a mode with some slug would override."""
    tokens = [
        token for token in scan_entry(text, offset + 1) if token.role in ("key", "value") and token.path
    ]
    if (token := next((each for each in tokens if each.span.touches(offset)), None)) is None:
        return None
    schema, key = checker().schema, str(token.path[-1])
    about = keys_at(token.path[:-1], schema).get(key)
    if about and place_of(token.path) == "example":
        return Hover(token.span, explanations.of_key(key, about), is_example=True)
    if about and key == "fileRegex":
        return Hover(token.span, explanations.of_key(key, about), _pattern(text, tokens, token))
    is_slug = any(is_key_of_mode(token.path, each) for each in ("slug", "extends"))
    if token.role == "value" and is_slug and (section := section_at(text, offset + 1)):
        modes = checker().check(section.alone(text)).modes
        markdown = (
            explanations.of_mode(modes[0], beneath(modes[0].slug)) if modes else explanations.INVALID_MODE
        )
        return Hover(token.span, markdown, is_extension=section.parent is not None)
    if about and (token.role == "key" or "enum" in about or about.get("type") == "boolean"):
        return Hover(token.span, explanations.of_key(key, about))
    place = place_of(token.path) if token.role == "value" else None
    if place in ("group", "group name") and (name := token.value(text)) in schema.groups:
        return Hover(token.span, explanations.of_group(name, schema))
    if place == "file pattern" and not fault_of("read", pattern := token.value(text)):
        list_key = str(token.path[-2])
        markdown = explanations.of_key(list_key, keys_at(token.path[:-2], schema)[list_key])
        return Hover(token.span, markdown, file_pattern=pattern.removeprefix("!"))
    if place == "tool" and (name := tools.canonical(token.value(text))) in tools.GROUP_OF:
        return Hover(token.span, explanations.of_tool(name))
    return None


def _pattern(text: str, tokens: list[Token], key: Token) -> str | None:
    for token in tokens:
        if token.role == "value" and token.path == key.path and text[token.span.start] not in "|>*":
            pattern = token.value(text)
            return pattern if len(pattern) <= limits.REGEX_LENGTH and not compile_error(pattern) else None
    return None

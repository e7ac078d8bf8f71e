"""What may be typed at a place."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal, NamedTuple

from lsp_server.authoring import explanations
from lsp_server.authoring.outline import sections
from lsp_server.authoring.places import keys_at, names_a_mode, place_of
from lsp_server.authoring.scanner import KeyPath, Token, scan, scan_entry
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.schema import Schema
from lsp_server.model import tools
from lsp_server.model.modes import Mode
from lsp_server.syntax import writing
from lsp_server.syntax.tree import Span

_CURSOR = "\ue000"  # typed in at the cursor, so that there is always a word there
_TYPED = re.compile(rf"""["']?[\w$-]*{_CURSOR}[\w-]*["']?""")
_JSON = re.compile(r"""\ufeff*\s*\{\s*["}\ue000]""")

_MODE_SNIPPET = {
    "block": """slug: ${1:my-mode}
  name: ${2:My Mode}
  roleDefinition: ${3:You are}
  groups:
    - ${4:read}""",
    "flow": """{
\t"slug": "${1:my-mode}",
\t"name": "${2:My Mode}",
\t"roleDefinition": "${3:You are}",
\t"groups": ["${4:read}"]
}""",
}
_GROUP_SNIPPETS = {
    "edit": {
        "block": "- edit\n  - fileRegex: ${1:\\\\.md\\$}",
        "flow": '["edit", {"fileRegex": "${1:\\\\\\\\.md\\$}"}]',
    },
    "command": {
        "block": "- command\n  - allowedCommands: [${1:npm test}]",
        "flow": '["command", {"allowedCommands": ["${1:npm test}"]}]',
    },
}


class Suggestion(NamedTuple):
    label: str
    kind: Literal["key", "value", "snippet"]
    text: str  # in snippet syntax if it is one; later lines are indented from the cursor's line
    documentation: str


class _Spot(NamedTuple):
    path: KeyPath
    in_brackets: bool
    quote: str  # around a word
    dash: str  # before an item, if the line has none yet
    has_colon: bool
    in_object: bool  # between braces, where only a key can go
    taken: set[str]  # the keys or items that are there already
    group: str | None  # the name of the group whose options these are


def complete(
    text: str, offset: int, other_modes: Callable[[], Iterable[Mode]] = tuple
) -> tuple[Span, list[Suggestion]]:
    """Return the text to replace, and the choices. `other_modes` gives those that the file does not define."""
    marked = _CURSOR.join((text[:offset], text[offset:]))
    tokens = scan_entry(marked, offset + 1)
    token = next((each for each in tokens if each.span.start <= offset < each.span.end), None)
    if token is None or not (typed := _TYPED.fullmatch(marked, *token.span)):
        return Span(offset, offset), []
    path = token.path[:-1] if token.role == "key" else token.path
    quote = typed[0][0] if typed[0][0] in "\"'" else ""
    if _JSON.match(marked):
        quote = '"'
    starts_line = not marked[marked.rfind("\n", 0, offset) + 1 : token.span.start].strip()
    dash = "- " if starts_line and not token.in_brackets else ""
    in_object = any(
        each.role == "open" and each.path == path and marked[each.span.start] == "{" for each in tokens
    )
    if not path:  # the file's own keys stand on both sides of its modes
        tokens = list(scan(marked))
    spot = _Spot(
        path=path,
        in_brackets=token.in_brackets,
        quote=quote,
        dash=dash,
        has_colon=token.role == "key",
        in_object=in_object,
        taken=_taken(marked, tokens, path),
        group=next((each.value(marked) for each in tokens if each[:2] == ("value", (*path[:4], 0))), None),
    )
    span = Span(token.span.start, token.span.end - 1)
    if names_a_mode(path):
        return span, list(_slugs(spot, marked, offset, other_modes()))
    return span, list(_suggestions(spot, checker().schema))


def _slugs(spot: _Spot, text: str, offset: int, others: Iterable[Mode]) -> Iterator[Suggestion]:
    own = [section.slug for section in sections(text) if section.slug and not section.span.touches(offset)]
    for slug in dict.fromkeys([*own, *(mode.slug for mode in others)]):
        word = f"{spot.quote}{slug}{spot.quote}" if spot.quote else writing.scalar(slug)
        if re.fullmatch(r"[a-zA-Z0-9-]+", slug):
            yield Suggestion(
                slug, "value", word, "A mode of this file." if slug in own else "A global or built-in mode."
            )


def _taken(text: str, tokens: list[Token], path: KeyPath) -> set[str]:
    keys = {str(each.path[-1]) for each in tokens if each.role == "key" and each.path[:-1] == path}
    in_list = (each for each in tokens if each.role == "value" and each.path[:3] == path[:3])
    return keys | {
        each.value(text) for each in in_list if place_of(each.path) in ("group", "group name", "tool")
    }


def _suggestions(spot: _Spot, schema: Schema) -> Iterator[Suggestion]:
    place, layout = place_of(spot.path), "flow" if spot.in_brackets else "block"
    is_entry = keys_at(spot.path, schema) is schema.mode_keys
    if (place == "modes" and spot.dash) or (
        is_entry and not spot.taken and not spot.dash and not spot.in_object
    ):
        yield Suggestion(
            "new mode", "snippet", spot.dash + _MODE_SNIPPET[layout], "A mode with its required keys."
        )
    if place in ("group", "group name") or (place == "groups" and spot.dash):
        for name in (name for name in schema.groups if name not in spot.taken):
            words = explanations.of_group(name, schema)
            yield _word(spot, name, words)
            if name in _GROUP_SNIPPETS and place != "group name":
                yield Suggestion(
                    f"{name}, restricted", "snippet", spot.dash + _GROUP_SNIPPETS[name][layout], words
                )
    if place == "tool":
        yield from (
            _word(spot, name, explanations.of_tool(name)) for name in tools.GROUP_OF if name not in spot.taken
        )
    if spot.in_brackets and not spot.in_object:
        return
    for key, about in keys_at(spot.path, schema).items():
        is_for_another = spot.group in schema.groups and about.get("x-group", spot.group) != spot.group
        if key not in spot.taken and not is_for_another:
            ending = "" if spot.has_colon else ": "
            yield Suggestion(
                key, "key", f"{spot.quote}{key}{spot.quote}{ending}", explanations.of_key(key, about)
            )
    if spot.path and (about := keys_at(spot.path[:-1], schema).get(str(spot.path[-1]), {})):
        yield from _values(spot, about)


def _values(spot: _Spot, about: Mapping[str, Any]) -> Iterator[Suggestion]:
    yield from (
        _word(spot, value, about["description"]) for value in about.get("enum") or about.get("examples", ())
    )
    if about.get("type") == "boolean":
        yield from (Suggestion(value, "value", value, about["description"]) for value in ("true", "false"))


def _word(spot: _Spot, word: str, documentation: str) -> Suggestion:
    dash = spot.dash if place_of(spot.path) == "groups" else ""
    return Suggestion(word, "value", f"{dash}{spot.quote}{word}{spot.quote}", documentation)

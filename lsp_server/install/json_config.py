"""Editing someone's JSON configuration, which may hold comments. Only the members named are touched."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from lsp_server.install.json_members import Member, members
from lsp_server.install.plan import ConfigFile, Unusable
from lsp_server.syntax.edits import Edit, apply, insertion
from lsp_server.syntax.lines import line_break, line_span
from lsp_server.syntax.tree import Span

JsonPath = Sequence[str | int]

_EMPTY = "{}\n"
_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENT = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_COMMA = re.compile(r"\s*,")


class JsonConfig:
    def __init__(self, text: str) -> None:
        self._load(text)

    def get(self, *path: str | int) -> Any:
        """The value at `path`, or None."""
        value = self._data
        for step in path:
            if isinstance(value, dict):
                value = value.get(step)
            elif isinstance(value, list) and isinstance(step, int) and step < len(value):
                value = value[step]
            else:
                return None
        return value

    def items(self, *path: str | int) -> list[Any]:
        """The list at `path`. It is empty if something else is there."""
        value = self.get(*path)
        return value if isinstance(value, list) else []

    def put(self, path: JsonPath, value: object) -> None:
        """Set a key, and make the sections that lead to it."""
        parent, key = self._find(path[:-1]), str(path[-1])
        if parent is None:
            self.put(path[:-1], {key: value})
        elif not isinstance(self.get(*path[:-1]), dict):
            raise Unusable(f'"{path[-2]}" is not an object')
        elif (member := self._find(path)) is None:
            self._insert(parent.value, f"{json.dumps(key)}: ", value)
        elif self.get(*path) != value:
            self._edit(Edit(member.value, json.dumps(value, ensure_ascii=False)))

    def append(self, path: JsonPath, value: object) -> None:
        """Add an item to a list, and make the list if there is none."""
        parent = self._find(path)
        if parent is None:
            self.put(path, [value])
        elif isinstance(self.get(*path), list):
            self._insert(parent.value, "", value)
        else:
            raise Unusable(f'"{path[-1]}" is not a list')

    def remove(self, path: JsonPath) -> None:
        """Take out a key or an item. A section that is left with nothing, not even a comment, goes too."""
        if (member := self._find(path)) is None:
            return
        self._cut(member.span)
        if len(path) > 1 and (left := self._find(path[:-1])) and not left.value.of(self.text)[1:-1].strip():
            self.remove(path[:-1])

    def _find(self, path: JsonPath) -> Member | None:
        """Return the member at `path`. Of two with one key, the last counts."""
        found = self._root
        for step in path:
            matching = [member for member in members(self._strict, found.value) if member.key == step]
            if not matching:
                return None
            found = matching[-1]
        return found

    def _load(self, text: str) -> None:
        self.text = self._code = self._strict = text
        try:
            self._data = _decoded(text)
        except Unusable:  # blanking is slow, and the files that grow large are strict JSON
            self._code = _blanked(_COMMENT, text)
            self._strict = _blanked(_TRAILING_COMMA, self._code)
            self._data = _decoded(self._strict)
        whole = Span(self._strict.index("{"), self._strict.rindex("}") + 1)
        self._root = Member("", whole, whole)

    def _edit(self, *edits: Edit) -> None:
        self._load(apply(self.text, edits))

    def _insert(self, parent: Span, label: str, value: object) -> None:
        """Add a member after all that `parent` holds, comments too, in the style of the others."""
        closer = parent.end - 1
        end = len(self.text[:closer].rstrip())
        last = self._last_member(parent)
        if last and "\n" not in parent.of(self.text):
            member, closing = f" {label}{json.dumps(value, ensure_ascii=False)}", ""
        else:
            outer = line_break(self.text) + self._margin(parent.start)
            inner = outer + self._indent_unit()
            if last and "\n" in self.text[parent.start : last.start]:
                inner = line_break(self.text) + self._margin(last.start)
            lines = json.dumps(value, indent=self._indent_unit(), ensure_ascii=False)
            member = inner + label + lines.replace("\n", inner)
            closing = "" if "\n" in self.text[end:closer] else outer
        if last is None:
            self._edit(insertion(end, member + closing))
        elif _COMMA.match(self._code, last.end):  # the file has trailing commas
            self._edit(insertion(end, f"{member},{closing}"))
        else:
            self._edit(insertion(last.end, ","), insertion(end, member + closing))

    def _cut(self, member: Span) -> None:
        """Remove a member, with its comma and the space before it."""
        start = len(self.text[: member.start].rstrip())
        code_before = self._code[: member.start].rstrip()
        rest_of_line = self.text[member.end : line_span(self.text, member.end).end]
        if len(code_before) < start and rest_of_line.strip(", \t"):
            start = member.start  # or what follows would join the comment on the line above
        edits = [Edit(Span(start, member.end), "")]
        if comma := _COMMA.match(self._code, member.end):
            edits.append(Edit(Span(comma.end() - 1, comma.end()), ""))
        elif code_before.endswith(","):
            edits.append(Edit(Span(len(code_before) - 1, len(code_before)), ""))
        self._edit(*edits)

    def _last_member(self, parent: Span) -> Span | None:
        spans = [member.span for member in members(self._strict, parent)]
        return spans[-1] if spans else None

    def _margin(self, offset: int) -> str:
        line = line_span(self.text, offset).of(self.text)
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _indent_unit(self) -> str:
        found = re.search(r'\n([ \t]+)"', self.text)
        return found[1] if found else "  "


JsonEditing = Callable[[JsonConfig], None]


def json_file(path: str, *, add: JsonEditing, remove: JsonEditing) -> ConfigFile:
    return ConfigFile(path, add=partial(_edited, add), remove=partial(_edited, remove), empty=_EMPTY)


def _edited(edit: JsonEditing, text: str) -> str:
    """The text after `edit`. It is empty if that leaves nothing in it."""
    start = text
    if not text.lstrip().startswith("{") and not _blanked(_COMMENT, text).strip():
        start += _EMPTY if not text or text.endswith("\n") else f"\n{_EMPTY}"
    config = JsonConfig(start)
    edit(config)
    if config.text == start:
        return text
    return "" if "".join(config.text.split()) == "{}" else config.text


def _decoded(code: str) -> Any:
    try:
        data = json.loads(code)
    except (ValueError, RecursionError) as error:
        raise Unusable(f"it is not a JSON object (line {getattr(error, 'lineno', 1)})") from None
    if not isinstance(data, dict):
        raise Unusable("it is not a JSON object (line 1)")
    return data


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Return the text with spaces for what a pattern's group matches, so that offsets and lines stay."""
    return pattern.sub(lambda found: re.sub(".", " ", found[0]) if found[1] else found[0], text)

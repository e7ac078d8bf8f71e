"""Editing someone's JSON configuration, which may hold comments. Only the members named are touched."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from lsp_server.install.plan import ConfigFile, Unusable
from lsp_server.syntax.edits import Edit, apply, insertion
from lsp_server.syntax.json_parser import parse_json
from lsp_server.syntax.lines import line_break, line_span
from lsp_server.syntax.tree import List, Map, Node, Span

JsonPath = Sequence[str | int]

_EMPTY = "{}\n"
_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_COMMA = re.compile(r"\s*,")


class JsonConfig:
    def __init__(self, text: str) -> None:
        self._load(text)

    def get(self, *path: str | int) -> Any:
        """The value at `path`, or None."""
        node = self._root.at(*path)
        return node and node.data()

    def items(self, *path: str | int) -> list[Any]:
        """The list at `path`. It is empty if something else is there."""
        value = self.get(*path)
        return value if isinstance(value, list) else []

    def put(self, path: JsonPath, value: object) -> None:
        """Set a key, and make the sections that lead to it."""
        parent, key = self._root.at(*path[:-1]), str(path[-1])
        if parent is None:
            self.put(path[:-1], {key: value})
        elif not isinstance(parent, Map):
            raise Unusable(f'"{path[-2]}" is not an object')
        elif (pair := parent.pair(key)) is None:
            self._insert(parent, f"{json.dumps(key)}: ", value)
        elif pair.value.data() != value:
            self._edit(Edit(pair.value.span, json.dumps(value, ensure_ascii=False)))

    def append(self, path: JsonPath, value: object) -> None:
        """Add an item to a list, and make the list if there is none."""
        parent = self._root.at(*path)
        if parent is None:
            self.put(path, [value])
        elif isinstance(parent, List):
            self._insert(parent, "", value)
        else:
            raise Unusable(f'"{path[-1]}" is not a list')

    def remove(self, path: JsonPath) -> None:
        """Take out a key or an item. A section that is left with nothing, not even a comment, goes too."""
        parent, node = self._root.at(*path[:-1]), self._root.at(*path)
        if parent is None or node is None:
            return
        pair = parent.pair(str(path[-1]))
        self._cut(pair.span if pair else node.span)
        left = self._root.at(*path[:-1])
        if left and left is not self._root and not self.text[left.start + 1 : left.end - 1].strip():
            self.remove(path[:-1])

    def _load(self, text: str) -> None:
        self.text = text
        self._code = _without_comments(text)
        root, fault, *_ = parse_json(self._code)
        if not isinstance(root, Map):
            line = text.count("\n", 0, fault.span.start) + 1 if fault else 1
            raise Unusable(f"it is not a JSON object (line {line})")
        self._root: Node = root

    def _edit(self, *edits: Edit) -> None:
        self._load(apply(self.text, edits))

    def _insert(self, parent: Map | List, label: str, value: object) -> None:
        """Add a member after all that `parent` holds, comments too, in the style of the others."""
        closer = parent.end - 1
        end = len(self.text[:closer].rstrip())
        last = _last_member(parent)
        if last and "\n" not in parent.span.of(self.text):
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
    if not _without_comments(text).strip():
        start += _EMPTY if not text or text.endswith("\n") else f"\n{_EMPTY}"
    config = JsonConfig(start)
    edit(config)
    if config.text == start:
        return text
    return "" if "".join(config.text.split()) == "{}" else config.text


def _without_comments(text: str) -> str:
    """The text with spaces for its comments, so that every offset stays the same."""

    def blanked(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith('"') else " " * len(found[0])

    return _STRING_OR_COMMENT.sub(blanked, text)


def _last_member(parent: Map | List) -> Span | None:
    members = parent.pairs if isinstance(parent, Map) else parent.items
    return members[-1].span if members else None

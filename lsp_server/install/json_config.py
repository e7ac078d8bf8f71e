"""Editing another program's JSON configuration, which may hold comments. Only the members named change."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from lsp_server.install.plan import ConfigFile, Unusable
from lsp_server.syntax.edits import Collection, Edit, apply, flow_addition, flow_removal
from lsp_server.syntax.jsonc import as_strict_json
from lsp_server.syntax.tree import List, Map, Node, Pair, Scalar

JsonPath = Sequence[str | int]

_EMPTY = "{}\n"
_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class JsonConfig:
    def __init__(self, text: str) -> None:
        self._load(text)

    def get(self, *path: str | int) -> Any:
        """Return the value at `path`, or None."""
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
        """Return the list at `path`. It is empty if something else is there."""
        value = self.get(*path)
        return value if isinstance(value, list) else []

    def put(self, path: JsonPath, value: object) -> None:
        """Set a key, and make the sections that lead to it."""
        parent, key = self._find(path[:-1]), str(path[-1])
        if parent is None:
            self.put(path[:-1], {key: value})
        elif not isinstance(parent, Map):
            raise Unusable(f'"{path[-2]}" is not an object')
        elif (old := parent.at(key)) is None:
            self._add(parent, {key: value})
        elif self.get(*path) != value:
            self._edit(Edit(old.span, json.dumps(value, ensure_ascii=False)))

    def append(self, path: JsonPath, value: object) -> None:
        """Add an item to a list, and make the list if there is none."""
        parent = self._find(path)
        if parent is None:
            self.put(path, [value])
        elif isinstance(parent, List):
            self._add(parent, [value])
        else:
            raise Unusable(f'"{path[-1]}" is not a list')

    def remove(self, path: JsonPath) -> None:
        """Remove a key or an item. A section that is left with nothing, not even a comment, goes too."""
        parent, step = self._find(path[:-1]), path[-1]
        if isinstance(parent, List) and isinstance(step, int):
            self._edit(flow_removal(self.text, parent, step))
        elif isinstance(parent, Map) and (pair := parent.pair(str(step))):
            self._edit(flow_removal(self.text, parent, parent.pairs.index(pair)))
        else:
            return
        if len(path) > 1 and (left := self._find(path[:-1])) and not left.span.of(self.text)[1:-1].strip():
            self.remove(path[:-1])

    def _find(self, path: JsonPath) -> Node | None:
        node = _with_members(self._strict, Node(self._strict.index("{"), self._strict.rindex("}") + 1))
        for step in path:
            if (member := node.at(step)) is None:
                return None
            node = _with_members(self._strict, member)
        return node

    def _load(self, text: str) -> None:
        self.text = self._strict = text
        try:
            self._data = _decoded(text)
        except Unusable:  # blanking is slow, and the files that grow large are strict JSON
            self._strict = as_strict_json(text)
            self._data = _decoded(self._strict)

    def _add(self, parent: Map | List, new: Collection) -> None:
        json.dumps(
            new, ensure_ascii=False
        ).encode()  # raises for a path that is not UTF-8: no escape names it
        self._edit(flow_addition(self.text, parent, len(parent.members), new, is_json=True))

    def _edit(self, edit: Edit) -> None:
        self._load(apply(self.text, [edit]))


def _with_members(code: str, node: Node) -> Node:
    """Parse one level of an object or a list in valid JSON.

    Python's decoder skips each value. So a file may hold any amount of history, of which `syntax.parse` would
    build a tree, or refuse it as too large.
    """
    if code[node.start] not in "{[":
        return node
    children: list[Node] = []
    end = node.start + 1
    while (gap := _GAP.match(code, end)) and gap.end() < node.end - 1:
        value, end = _decode(code, gap.end())
        children.append(Scalar(gap.end(), end, value if isinstance(value, str) else None))
    if code[node.start] == "[":
        return List(node.start, node.end, children, "flow")
    return Map(node.start, node.end, list(map(Pair, children[::2], children[1::2])), "flow")


class JsonEntry(NamedTuple):
    """How to add one of our entries to a file, or repair it, and how to remove it."""

    add: Callable[[JsonConfig], None]
    remove: Callable[[JsonConfig], None]


def json_file(path: str, *entries: JsonEntry) -> ConfigFile:
    add = partial(_edited, [entry.add for entry in entries])
    remove = partial(_edited, [entry.remove for entry in entries])
    return ConfigFile(path, add, remove, empty=_EMPTY)


def _edited(edits: Sequence[Callable[[JsonConfig], None]], text: str) -> str:
    """Return the edited text. It is empty if the edits leave nothing in it."""
    start = text
    if not text.lstrip().startswith("{") and not as_strict_json(text).strip():
        start += _EMPTY if not text or text.endswith("\n") else f"\n{_EMPTY}"
    config = JsonConfig(start)
    for edit in edits:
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

"""YAML 1.2 with positions, built from libyaml's events.

libyaml speaks YAML 1.1, and Roo Code's parser 1.2. Where they differ, this follows Roo Code.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import yaml

from lsp_server.syntax import yaml_faults
from lsp_server.syntax.tree import (
    MAX_DEPTH,
    MAX_NODES,
    Fault,
    List,
    Map,
    Node,
    Pair,
    Parsed,
    Scalar,
    Span,
    Stop,
    check_size,
    is_crowded,
    too_many,
)
from lsp_server.syntax.yaml_scalars import Masked, resolve

_MAX_ALIASED = 8_000_000  # characters that aliases may repeat
_LINE_START = re.compile(r"\n( *)[ \t]*([^\s])")
_NESTING: dict[type, int] = {
    **dict.fromkeys((yaml.MappingStartEvent, yaml.SequenceStartEvent), 1),
    **dict.fromkeys((yaml.ScalarEvent, yaml.AliasEvent), 0),
    **dict.fromkeys((yaml.MappingEndEvent, yaml.SequenceEndEvent), -1),
}


class _Built(NamedTuple):
    """An anchored node, with what a use of it adds to the document."""

    node: Node
    nodes: int
    height: int
    characters: int


def parse_yaml(text: str) -> Parsed:
    parsed = _parse(Masked.of(text))
    if parsed.fault and parsed.fault.kind == "tab":
        return _parse(Masked.of(text).without_harmless_tabs())
    return parsed


def _parse(masked: Masked) -> Parsed:
    builder = _Builder(masked)
    try:
        if is_crowded(masked.text):
            _count(masked)
        return Parsed(builder.document(), nodes=builder.nodes, has_anchors=bool(builder.anchors))
    except Stop as stop:
        return Parsed(None, stop.fault)
    except yaml.MarkedYAMLError as error:
        return Parsed(None, yaml_faults.translate(error, masked))


def _count(masked: Masked) -> None:
    next_event: Callable[[], Any] = yaml.CBaseLoader(masked.text).get_event
    nodes = depth = 0
    with suppress(yaml.YAMLError):  # the builder may find an earlier fault
        for event in iter(next_event, None):
            if (step := _NESTING.get(type(event))) is not None:
                nodes, depth = nodes + (step >= 0), depth + step
                if nodes > MAX_NODES or depth > MAX_DEPTH:
                    check_size(
                        depth, nodes, min(event.start_mark.index + masked.base, len(masked.original) - 1)
                    )


class _Builder:
    """Up to half a million nodes pass through here, so the common paths make few calls and no spans."""

    def __init__(self, masked: Masked) -> None:
        self.masked = masked
        self.text = masked.original
        self.size = len(masked.original)
        self.base = masked.base
        self.next_event: Callable[[], Any] = yaml.CBaseLoader(masked.text).get_event
        self.anchors: dict[str, _Built] = {}
        self.nodes = 0
        self.deepest = 0
        self.aliased = 0  # characters

    def document(self) -> Node | None:
        root = None
        while event := self.next_event():
            if type(event) is yaml.DocumentStartEvent:
                if root is not None:
                    message = "A second document starts here, but a modes file holds only one"
                    raise Stop(Fault("other", self.span(event), message))
                root = self.node(self.next_event(), 1, -1)
        return root

    def offset(self, mark: Any) -> int:
        offset: int = mark.index + self.base
        return offset if offset <= self.size else self.size  # libyaml also sees the line break that was added

    def span(self, event: Any) -> Span:
        return Span(self.offset(event.start_mark), self.offset(event.end_mark))

    def node(self, event: Any, depth: int, indent: int | None) -> Node:
        """`indent` is the column of the block that holds the node, or None inside brackets."""
        if event.anchor:
            if type(event) is yaml.AliasEvent:
                return self.alias(event, depth)
            return self.anchored(event, depth, indent)
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise Stop(too_many(self.span(event).start))
        if type(event) is yaml.ScalarEvent:
            return self.scalar(event, indent)
        if depth > self.deepest:
            self.deepest = depth
            check_size(depth, self.nodes, self.span(event).start)
        build = self.mapping if type(event) is yaml.MappingStartEvent else self.sequence
        node = build(event, depth)
        if event.flow_style:
            self.check_surroundings(node, indent)
        return node

    def anchored(self, event: Any, depth: int, indent: int | None) -> Node:
        name, nodes, deepest, aliased = event.anchor, self.nodes, self.deepest, self.aliased
        event.anchor, self.deepest = None, depth - 1
        node = self.node(event, depth, indent)
        characters = node.end - node.start + self.aliased - aliased
        self.anchors[name] = _Built(node, self.nodes - nodes, self.deepest - depth, characters)
        self.deepest = max(self.deepest, deepest)
        return node

    def alias(self, event: Any, depth: int) -> Node:
        start, end = span = self.span(event)
        if (built := self.anchors.get(event.anchor)) is None:
            raise Stop(Fault("indicator", span, yaml_faults.needs_quotes("*")))
        self.nodes += built.nodes
        self.deepest = max(self.deepest, depth + built.height)
        check_size(depth + built.height, self.nodes, start)
        self.aliased += built.characters
        if self.aliased > _MAX_ALIASED:
            message = f"The text that aliases repeat is limited to {_MAX_ALIASED:,} characters"
            raise Stop(Fault("limit", Span(start, start + 1), message))
        if isinstance(built.node, Map | List):
            return replace(built.node, start=start, end=end, layout="alias")
        return Scalar(start, end, built.node.data(), "*")

    def scalar(self, event: Any, indent: int | None) -> Scalar:
        start, end = self.offset(event.start_mark), self.offset(event.end_mark)
        style = event.style or ""
        value = self.masked.restore(event.value, style) if self.masked.has_masks else event.value
        scalar = Scalar(start, end, resolve(value, event.tag, style), style)
        if style in ("|", ">"):
            scalar.end = start + len(self.text[start:end].rstrip(" \t\r\n"))
        elif style:
            self.check_surroundings(scalar, indent)
        return scalar

    def mapping(self, opening: Any, depth: int) -> Map:
        pairs: list[Pair] = []
        names: set[object] = set()
        while type(event := self.next_event()) is not yaml.MappingEndEvent:
            indent = None if opening.flow_style else event.start_mark.column
            key = self.node(event, depth + 1, indent)
            name = (isinstance(key.value, bool), key.value) if isinstance(key, Scalar) else key
            if name in names:
                raise Stop(Fault("other", key.span, "This key is already set above"))
            names.add(name)
            pairs.append(Pair(key, self.node(self.next_event(), depth + 1, indent)))
        start = self.offset(opening.start_mark)
        if opening.flow_style:
            return Map(start, self.offset(event.end_mark), pairs, "flow")
        return Map(start, max(pairs[-1].key.end, pairs[-1].value.end), pairs, "block")

    def sequence(self, opening: Any, depth: int) -> List:
        items: list[Node] = []
        # The event ends at the first dash, or just past it when the list is not indented.
        past_dash = not self.text.startswith("-", self.offset(opening.end_mark))
        indent = None if opening.flow_style else opening.end_mark.column - past_dash
        while type(event := self.next_event()) is not yaml.SequenceEndEvent:
            items.append(self.node(event, depth + 1, indent))
        start = self.offset(opening.start_mark)
        if opening.flow_style:
            return List(start, self.offset(event.end_mark), items, "flow")
        return List(start, items[-1].end, items, "block")

    def check_surroundings(self, node: Node, indent: int | None) -> None:
        """Refuse what YAML 1.2 forbids around quotes and brackets, and libyaml lets pass."""
        if self.text.startswith("#", node.end):
            raise Stop(Fault("other", Span(node.end, node.end + 1), 'A comment needs a space before its "#"'))
        if indent is None or indent < 0:
            return
        is_text = isinstance(node, Scalar)
        for line in _LINE_START.finditer(self.text, node.start, node.end):
            closes = line.end() == node.end and len(line[1]) == indent
            if len(line[1]) <= indent and (is_text or not (closes or line[2] == "#")):
                opened = "quote" if is_text else "bracket"
                message = f"This {opened} is not closed, or one of the lines inside it is indented too little"
                raise Stop(Fault("other", Span(node.start, line.start()), message))

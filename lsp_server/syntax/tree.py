"""The parsed form of a file. Offsets count code points from the start of its text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

MAX_DEPTH = 64
MAX_NODES = 500_000


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def touches(self, offset: int) -> bool:
        return self.start <= offset <= self.end


# Nodes are never changed once parsed. They are not `frozen`, which would double the time to build them.
@dataclass(slots=True, eq=False)
class Node:
    start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def data(self) -> Any:
        """Return the plain Python value."""
        if isinstance(self, Map):
            return {pair.name: pair.value.data() for pair in self.pairs}
        if isinstance(self, List):
            return [item.data() for item in self.items]
        return self.value if isinstance(self, Scalar) else None

    def children(self) -> Sequence["Node"]:
        if isinstance(self, Map):
            return [node for pair in self.pairs for node in pair]
        return self.items if isinstance(self, List) else ()

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children()[::-1]

    def pair(self, name: str) -> "Pair | None":
        """Return the last pair with this key, which is the one that counts in JSON."""
        return None

    def at(self, *path: str | int) -> "Node | None":
        node = self
        for step in path:
            if isinstance(step, int) and isinstance(node, List) and step < len(node.items):
                node = node.items[step]
            elif pair := node.pair(str(step)):
                node = pair.value
            else:
                return None
        return node

    @property
    def string(self) -> str | None:
        return self.value if isinstance(self, Scalar) and isinstance(self.value, str) else None


@dataclass(slots=True, eq=False)
class Scalar(Node):
    value: str | int | float | bool | None
    style: str = ""  # empty when plain, else one of ' " | > and, for an alias, *


class Pair(NamedTuple):
    key: Node
    value: Node

    @property
    def name(self) -> str:
        return str(self.key.value if type(self.key) is Scalar else self.key.data())

    @property
    def span(self) -> Span:
        return Span(self.key.start, max(self.key.end, self.value.end))


Layout = Literal["block", "flow", "alias"]  # an alias has its own span, and shares its anchor's children


@dataclass(slots=True, eq=False)
class Map(Node):
    pairs: list[Pair]
    layout: Layout
    by_name: dict[str, Pair] | None = None  # filled in when first needed

    @property
    def members(self) -> Sequence[Pair]:
        return self.pairs

    def pair(self, name: str) -> Pair | None:
        if self.by_name is None:
            self.by_name = {pair.name: pair for pair in self.pairs}
        return self.by_name.get(name)


@dataclass(slots=True, eq=False)
class List(Node):
    items: list[Node]
    layout: Layout

    @property
    def members(self) -> Sequence[Node]:
        return self.items


class Fault(NamedTuple):
    """Why a text could not be parsed."""

    kind: Literal["limit", "tab", "escape", "colon", "indicator", "comment", "comma", "other"]
    span: Span
    message: str


class Parsed(NamedTuple):
    root: Node | None  # None with a fault, or when the text holds no value
    fault: Fault | None = None
    is_json: bool = False
    is_strict_json: bool = False  # JSON.parse would take it
    comment: Fault | None = None  # a comment in JSON, which YAML took for part of a key or a value
    nodes: int = 0
    has_anchors: bool = False


class Stop(Exception):
    """Ends a parse."""

    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def too_deep(offset: int) -> Fault:
    return Fault("limit", Span(offset, offset + 1), f"Nesting is limited to {MAX_DEPTH} levels")


def too_many(offset: int) -> Fault:
    message = f"A file is limited to {MAX_NODES:,} values, counting each use of an alias"
    return Fault("limit", Span(offset, offset + 1), message)


def is_crowded(text: str) -> bool:
    """Whether a text might hold too many values. If so, a parser counts first: that is far quicker than building."""
    return len(text) > MAX_NODES and 2 * sum(map(text.count, ",:-?[{")) > MAX_NODES


def check_size(depth: int, nodes: int, offset: int) -> None:
    if depth > MAX_DEPTH:
        raise Stop(too_deep(offset))
    if nodes > MAX_NODES:
        raise Stop(too_many(offset))


def number(source: str) -> int | float:
    """Parse a decimal number. A whole one stays exact, up to the length that Python converts."""
    try:
        return int(source)
    except ValueError:
        return float(source)


def well_formed(text: str) -> str:
    """Join the surrogate pairs that escapes spell, and replace any half of one: UTF-8 cannot hold those."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")

"""What a rule looks at: a parsed file, and the entries of its `customModes`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsp_server.diagnostics.problems import Fix, fix
from lsp_server.diagnostics.schema import Schema
from lsp_server.syntax import writing
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.tree import List, Map, Node, Scalar, Span

_LINE = re.compile(r"[^\r\n]*")
_BRACKET_NEXT = re.compile(r"\s*[,\]}]")


class Document(NamedTuple):
    text: str
    schema: Schema
    is_json: bool
    has_anchors: bool
    slugs: frozenset[str | None] = frozenset()

    def headline(self, node: Node) -> Span:
        """Return the part of a node to underline: its first line."""
        first_line = _LINE.match(self.text, node.start, node.end)
        return Span(node.start, first_line.end() if first_line else node.end)

    def without_quotes(self, node: Node) -> Span:
        """Return where the text of a plain word stands, so that a fix keeps its quotes."""
        span = self.headline(node)
        return Span(span.start + 1, span.end - 1) if span.of(self.text)[1:-1] == node.string else span

    def rewrite(self, node: Node, value: object) -> Edit:
        """Put a scalar in a node's place, keeping its kind of quotes."""
        style = node.style if isinstance(node, Scalar) else ""
        if self.is_json:
            style = '"'
        in_brackets = _BRACKET_NEXT.match(self.text, node.end) is not None
        gap = " " if node.start == node.end else ""
        return Edit(node.span, gap + writing.scalar(value, style, in_brackets=in_brackets))

    def respelling(self, word: Node, meant: str | None, parent: Map | None = None) -> tuple[Fix, ...]:
        """Return the fix for a typo. A key has none if its `parent` has the right one too."""
        if meant is None or (parent and parent.pair(meant)):
            return ()
        return fix(f'Change to "{meant}"', self.rewrite(word, meant))


class GroupEntry(NamedTuple):
    """One item of `groups`, however it is written."""

    position: int
    node: Node
    name: Node
    options: Map | None


class Entry:
    """One item of `customModes`, valid or not."""

    def __init__(self, document: Document, node: Node) -> None:
        self.document = document
        self.node = node
        self.data = node.data()
        self.violations = document.schema.violations(self.data)
        self.pairs = node.pairs if isinstance(node, Map) else []
        self.groups = list(_groups(node.at("groups")))
        self.group_names = {group.name.string for group in self.groups}
        patterns = ((group, group.options.at("fileRegex")) for group in self.groups if group.options)
        self.patterns = [
            (group, node, node.string) for group, node in patterns if node and node.string is not None
        ]


def _groups(groups: Node | None) -> Iterator[GroupEntry]:
    if not isinstance(groups, List):
        return
    for position, item in enumerate(groups.items):
        name, options, *_ = [*item.items, item, item] if isinstance(item, List) else (item, None)
        yield GroupEntry(position, item, name, options if isinstance(options, Map) else None)

"""Making a text hold another value, while changing as little of it as possible."""

import re
from collections.abc import Iterator
from typing import Any

from lsp_server.syntax import parse, writing
from lsp_server.syntax.edits import (
    Collection,
    Edit,
    apply,
    flow_addition,
    indented,
    insertion,
    member_span,
    removal,
)
from lsp_server.syntax.lines import column, line_break, line_span, next_line
from lsp_server.syntax.tree import List, Map, Node, Pair, Parsed, Scalar, Span

_REMOVED = object()

# A way to make one change: the edit, and the value that the node should then have.
PatchStep = tuple[Edit | None, Any]


def patched(text: str, value: Any) -> str | None:
    """Edit a text to hold `value`. Return None if no edit gives exactly that, as when an anchor would spread it.

    One thing is changed at a time. Each step is parsed and compared, and the next way tried if it fails.
    """
    parsed = parse(text)
    while parsed.root and not _same(parsed.root.data(), value):
        for edit, expected in _Patcher(text, parsed).steps(parsed.root, value, None):
            result = parse(changed := apply(text, [edit])) if edit else None
            if result and result.root and _same(result.root.data(), expected):
                text, parsed = changed, result
                break
        else:
            return None
    return text if parsed.root else None


def _same(first: Any, second: Any) -> bool:
    """Compare values. Unlike `==`, this tells `true` from `1`, and takes `.nan` for itself."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(_same(each, second[key]) for key, each in first.items())
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(_same, first, second))
    equal = first == second or (first != first and second != second)
    return bool(equal and isinstance(first, bool) == isinstance(second, bool))


class _Patcher:
    def __init__(self, text: str, parsed: Parsed) -> None:
        self.text = text
        self.is_json = parsed.is_json
        self.style = '"' if parsed.is_json else ""

    def steps(self, node: Node, value: Any, pair: Pair | None) -> Iterator[PatchStep]:
        """Yield ways to bring `node` one change nearer to `value`, best first. `pair` holds it, in a block."""
        if isinstance(node, Map) and isinstance(value, dict) and self.can_edit_inside(node):
            yield from self.map_steps(node, value)
        elif isinstance(node, List) and isinstance(value, list) and self.can_edit_inside(node):
            yield from self.list_steps(node, value)
        else:
            yield from ((edit, value) for edit in self.replacements(node, value, pair))

    def can_edit_inside(self, node: Map | List) -> bool:
        """Whether members can be added or removed. In YAML, empty brackets are replaced by a block."""
        return node.layout != "alias" and (self.is_json or bool(node.members))

    def map_steps(self, node: Map, value: dict[str, Any]) -> Iterator[PatchStep]:
        old = node.data()
        if (key := next((key for key in value if key not in old), None)) is not None:
            for edit in self.additions(node, len(node.pairs), {key: value[key]}):
                yield edit, old | {key: value[key]}
            return
        key = next(key for key in old if not _same(old[key], value.get(key, _REMOVED)))
        pair = node.pair(key) or node.pairs[0]
        if key not in value:
            yield removal(self.text, node, node.pairs.index(pair)), {k: v for k, v in old.items() if k != key}
        else:
            holder = pair if node.layout == "block" else None
            for inner, expected in self.steps(pair.value, value[key], holder):
                yield inner, old | {key: expected}

    def list_steps(self, node: List, value: list[Any]) -> Iterator[PatchStep]:
        old = node.data()
        at = next(
            (at for at, pair in enumerate(zip(old, value, strict=False)) if not _same(*pair)),
            min(len(old), len(value)),
        )
        if len(old) > len(value) and (at == len(value) or value[at] in old[at:]):
            yield removal(self.text, node, at), old[:at] + old[at + 1 :]
        elif len(old) < len(value) and (at == len(old) or old[at] in value[at:]):
            added = value[at:] if at == len(old) else [value[at]]
            for edit in self.additions(node, at, added):
                yield edit, [*old[:at], *added, *old[at:]]
        else:
            for inner, expected in self.steps(node.items[at], value[at], None):
                yield inner, [*old[:at], expected, *old[at + 1 :]]

    def replacements(self, node: Node, value: Any, pair: Pair | None) -> Iterator[Edit]:
        text, is_collection = self.text, isinstance(value, dict | list)
        style = node.style if isinstance(node, Scalar) else ""
        in_block = pair is not None or re.search(
            r"^[ -]*- +$", text[line_span(text, node.start).start : node.start]
        )
        stays_on_one_line = not is_collection and "\n" not in str(value)
        if pair and not stays_on_one_line and style != '"':
            colon = text.index(":", pair.key.end) + 1
            # A comment after the old value moves to the end of the new one's first line.
            end = line_span(text, node.end).end
            first, _, rest = writing.after_key(value).partition("\n")
            if "#" not in text[colon : node.start]:
                lines = f"{first}{text[node.end : end]}\n{rest}".removesuffix("\n")
                yield Edit(Span(colon, end), indented(text, pair.key.start, lines))
        elif in_block and is_collection:
            yield Edit(node.span, indented(text, node.start, writing.block(value)))
        gap = " " if node.start == node.end else ""
        if not is_collection:
            yield Edit(node.span, gap + writing.scalar(value, self.style or style, in_brackets=not in_block))
        yield Edit(node.span, gap + writing.flow(value, self.style))
        if pair:  # a list that is not indented stands where no other value may
            yield Edit(Span(text.index(":", pair.key.end) + 1, node.end), " " + writing.flow(value))

    def additions(self, parent: Map | List, at: int, member: Collection) -> Iterator[Edit]:
        """Yield ways to put the pair or the items of `member` in at an index."""
        text, count = self.text, len(parent.members)
        if parent.layout == "flow":
            yield flow_addition(text, parent, at, member, is_json=self.is_json)
            return
        neighbour = member_span(text, parent, min(at, count - 1))
        if isinstance(member, dict):
            one_line = writing.flow(member)[1:-1]
        else:
            one_line = "\n".join(f"- {writing.flow(item)}" for item in member)
        margin = line_break(text) + " " * column(text, neighbour.start)
        for lines in (writing.block(member), one_line):
            written = indented(text, neighbour.start, lines)
            if at < count:
                yield insertion(neighbour.start, written + margin)
            else:
                yield from (insertion(end, margin + written) for end in self.ends_after(neighbour))

    def ends_after(self, member: Span) -> Iterator[int]:
        """Yield where a block member ends: after the comments indented under it, or else after blank lines."""
        text, depth = self.text, column(self.text, member.start)
        for belongs in (rf" {{{depth + 1},}}#.*", r"\s*"):
            end = line_span(text, member.end).end
            while (start := next_line(text, end)) < len(text) and re.fullmatch(
                belongs, line_span(text, start).of(text)
            ):
                end = line_span(text, start).end
            yield end

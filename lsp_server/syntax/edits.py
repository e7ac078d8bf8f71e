"""Edits that change only the text at fault."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from lsp_server.syntax.lines import column, line_break, line_span, next_line
from lsp_server.syntax.tree import List, Map, Node, Span

_COMMA_AFTER = re.compile(r"\s*,[ \t]*")


class Edit(NamedTuple):
    span: Span
    text: str


def apply(text: str, edits: Iterable[Edit]) -> str:
    """Apply edits that do not overlap."""
    parts, at = [], 0
    for span, replacement in sorted(edits, key=lambda edit: edit.span):
        parts += [text[at : span.start], replacement]
        at = span.end
    return "".join([*parts, text[at:]])


def common_ends(first: str, second: str) -> tuple[int, int]:
    """How many characters two texts share at their start, and then at their end."""

    def longest(limit: int, agree: Callable[[int, int], bool]) -> int:
        low = 0  # by halving, since slices compare far faster than characters do
        while low < limit:
            middle = (low + limit + 1) // 2
            low, limit = (middle, limit) if agree(low, middle) else (low, middle - 1)
        return low

    size, a, b = min(len(first), len(second)), len(first), len(second)
    head = longest(size, lambda low, high: first.startswith(second[low:high], low))
    return head, longest(
        size - head, lambda low, high: first.endswith(second[b - high : b - low], 0, a - low)
    )


def difference(before: str, after: str) -> Edit:
    """One edit, of whole lines, that turns a text into another."""
    head, tail = common_ends(before, after)
    start, end = line_span(before, head).start, next_line(before, len(before) - tail)
    return Edit(Span(start, end), after[start : len(after) - (len(before) - end)])


def insertion(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def indented(text: str, offset: int, lines: str) -> str:
    """`lines` as they are written when the first starts at `offset`."""
    margin = line_break(text) + " " * column(text, offset)
    return re.sub(r"\n(?=[^\n])|(\n)", lambda found: line_break(text) if found[1] else margin, lines)


def member_span(text: str, parent: Map | List, index: int) -> Span:
    """A pair, or an item with its dash."""
    if isinstance(parent, Map):
        return parent.pairs[index].span
    item = parent.items[index]
    return item.span if parent.layout == "flow" else Span(_dash(text, parent, index), item.end)


def _dash(text: str, parent: List, index: int) -> int:
    after = parent.items[index - 1].end if index else parent.start
    found = (each for each in re.finditer(r"[#&!][^\n]*|-", text[after : parent.items[index].start]))
    return after + next((each.start() for each in found if each[0] == "-"), 0)


def removal(text: str, parent: Node, index: int) -> Edit | None:
    """Take out a pair or an item. None if it is not written plainly, as when `parent` is an alias."""
    if not isinstance(parent, Map | List) or parent.layout == "alias":
        return None
    count = len(parent.pairs if isinstance(parent, Map) else parent.items)
    start, end = member_span(text, parent, index)
    if parent.layout == "flow":
        if index + 1 < count and (comma := _COMMA_AFTER.match(text, end)):
            return Edit(_with_own_lines(text, Span(start, comma.end())), "")
        left = member_span(text, parent, index - 1).end if index else parent.start + 1
        gap, rest = text[left:start], text[end : parent.end - 1]
        comments = gap.replace(",", "", 1 if index else 0).rstrip()
        if comments:  # they stay, and so does the line break that ends them
            return Edit(Span(left, end), comments if "\n" in rest else comments + line_break(text))
        return Edit(Span(left, end if index or rest.strip(", \t\r\n") else parent.end - 1), "")
    if text[line_span(text, start).start : start].strip("\ufeff \t-"):  # as after the `?` of a long key
        return None
    if count == 1:
        empty = "{}" if isinstance(parent, Map) else "[]"
        before = start - len(
            gap := text[line_span(text, max(start - column(text, start) - 1, 0)).start : start]
        )
        if key := re.fullmatch(r"([^#]*:)([ \t]+#[^\r\n]*)?\s*", gap):  # it joins its key's line
            return Edit(Span(before + key.end(1), end), f" {empty}{key[2] or ''}")
        return Edit(Span(start, end), empty if _shares_line(text, start) else f"  {empty}")
    if _shares_line(text, start):  # with its parent's dash, which the next member takes over
        return Edit(Span(start, member_span(text, parent, index + 1).start), "")
    return Edit(_whole_lines(text, Span(start, end)), "")


def _shares_line(text: str, offset: int) -> bool:
    return bool(text[line_span(text, offset).start : offset].strip("\ufeff \t"))


def _with_own_lines(text: str, span: Span) -> Span:
    alone = not _shares_line(text, span.start) and not text[span.end : line_span(text, span.end).end].strip()
    return _whole_lines(text, span) if alone else span


def _whole_lines(text: str, span: Span) -> Span:
    start, end = span.start - column(text, span.start), next_line(text, span.end)
    if start and not text.endswith(("\n", "\r"), 0, end):  # the last line has no break: keep it so
        start = line_span(text, start - 1).end
    return Span(start, end)

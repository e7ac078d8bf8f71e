"""Edits that change only the text at fault."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from lsp_server.syntax import writing
from lsp_server.syntax.lines import column, line_break, line_span, next_line
from lsp_server.syntax.tree import List, Map, Node, Span

# The comma after a member, and the comments of YAML or JSON before it.
_COMMA = re.compile(r"(?P<before>(?:\s|(?:#|//)[^\r\n]*|/\*.*?\*/)*+),[ \t]*", re.DOTALL)
_INDENT = re.compile(r"\n([ \t]+)[^\s*]")

Collection = dict[str, Any] | list[Any]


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
    """Count the characters that two texts share at their start, and then at their end."""

    def longest(limit: int, agree: Callable[[int, int], bool]) -> int:
        low = 0  # by halving, since slices compare far faster than characters do
        while low < limit:
            middle = (low + limit + 1) // 2
            low, limit = (middle, limit) if agree(low, middle) else (low, middle - 1)
        return low

    size, a, b = min(len(first), len(second)), len(first), len(second)
    head = longest(size, lambda low, high: first.startswith(second[low:high], low))
    tail = longest(size - head, lambda low, high: first.endswith(second[b - high : b - low], 0, a - low))
    return head, tail


def difference(before: str, after: str) -> Edit:
    """Return one edit, of whole lines, that turns a text into another."""
    head, tail = common_ends(before, after)
    start, end = line_span(before, head).start, next_line(before, len(before) - tail)
    return Edit(Span(start, end), after[start : len(after) - (len(before) - end)])


def insertion(offset: int, text: str) -> Edit:
    return Edit(Span(offset, offset), text)


def indented(text: str, offset: int, lines: str) -> str:
    """Return `lines` as they are written when the first starts at `offset`."""
    margin = line_break(text) + " " * column(text, offset)
    return re.sub(r"\n(?=[^\n])|(\n)", lambda found: line_break(text) if found[1] else margin, lines)


def member_span(text: str, parent: Map | List, index: int) -> Span:
    """Return the span of a pair, or of an item with its dash."""
    if isinstance(parent, Map):
        return parent.pairs[index].span
    item = parent.items[index]
    return item.span if parent.layout == "flow" else Span(_dash(text, parent, index), item.end)


def _dash(text: str, parent: List, index: int) -> int:
    after = parent.items[index - 1].end if index else parent.start
    found = re.finditer(r"[#&!][^\n]*|-", text[after : parent.items[index].start])
    return after + next((each.start() for each in found if each[0] == "-"), 0)


def removal(text: str, parent: Node, index: int) -> Edit | None:
    """Remove a pair or an item. None if it is not written plainly, as when `parent` is an alias."""
    if not isinstance(parent, Map | List) or parent.layout == "alias":
        return None
    if parent.layout == "flow":
        return flow_removal(text, parent, index)
    start, end = member_span(text, parent, index)
    if text[line_span(text, start).start : start].strip("\ufeff \t-"):  # as after the `?` of a long key
        return None
    if len(parent.members) == 1:
        empty = "{}" if isinstance(parent, Map) else "[]"
        before = line_span(text, max(start - column(text, start) - 1, 0)).start
        gap = text[before:start]
        if key := re.fullmatch(r"([^#]*:)([ \t]+#[^\r\n]*)?\s*", gap):  # it joins its key's line
            return Edit(Span(before + key.end(1), end), f" {empty}{key[2] or ''}")
        return Edit(Span(start, end), empty if _shares_line(text, start) else f"  {empty}")
    if _shares_line(text, start):  # with its parent's dash, which the next member takes over
        return Edit(Span(start, member_span(text, parent, index + 1).start), "")
    return Edit(_whole_lines(text, Span(start, end)), "")


def flow_removal(text: str, parent: Map | List, index: int) -> Edit:
    """Remove a member in brackets, and one comma. Comments stay."""
    start, end = parent.members[index].span
    if comma := _COMMA.match(text, end):
        if comments := comma["before"].lstrip():
            return Edit(Span(start, comma.end()), comments)
        return Edit(_with_own_lines(text, Span(start, comma.end())), "")
    left = parent.members[index - 1].span.end if index else parent.start + 1
    gap = text[left:start]
    if comma := _COMMA.match(gap):
        gap = comma["before"] + gap[comma.end("before") + 1 :]
    if gap.strip():  # comments, which what follows on this line must not join
        is_followed = end < line_span(text, end).end
        return Edit(Span(left, end), gap if is_followed else gap.rstrip())
    if index == 0 and not text[end : parent.end - 1].strip():
        end = parent.end - 1
    return Edit(Span(left, end), "")


def flow_addition(text: str, parent: Map | List, index: int, new: Collection, *, is_json: bool) -> Edit:
    """Insert the pairs or items of `new` in brackets, in the layout of their neighbour. Comments stay."""
    if not parent.members:
        return _first_members(text, parent, new)
    start, end = parent.members[min(index, len(parent.members) - 1)].span
    has_own_line = not _shares_line(text, start)
    separator = _new_line(text, start) if has_own_line else " "
    if is_json and has_own_line:
        written = _json_members(text, new, separator)
    else:
        written = writing.flow(new, '"' if is_json else "")[1:-1]
    if index < len(parent.members):
        return insertion(start, f"{written},{separator}")
    if not has_own_line:
        return insertion(end, f",{separator}{written}")
    tail = text[end : parent.end - 1].rstrip()  # comments, which stay with the member before them
    if _COMMA.match(tail):  # the file has trailing commas
        return insertion(end + len(tail), f"{separator}{written},")
    return Edit(Span(end, end + len(tail)), f",{tail}{separator}{written}")


def _first_members(text: str, parent: Node, new: Collection) -> Edit:
    """Fill an empty JSON object or list, after any comments in it."""
    outer, inside = _new_line(text, parent.start), text[parent.start + 1 : parent.end - 1]
    inner, comments = outer + _indent_unit(text), inside.rstrip()
    closing = "" if "\n" in inside[len(comments) :] else outer
    return insertion(parent.start + 1 + len(comments), inner + _json_members(text, new, inner) + closing)


def _json_members(text: str, members: Collection, new_line: str) -> str:
    """Write pairs or items as indented JSON, without their brackets."""
    unit = _indent_unit(text)
    _, *lines, _ = writing.escaped(json.dumps(members, indent=unit, ensure_ascii=False)).split("\n")
    return new_line.join(line.removeprefix(unit) for line in lines)


def _indent_unit(text: str) -> str:
    found = _INDENT.search(text)
    return found[1] if found else "  "


def _new_line(text: str, offset: int) -> str:
    """Return a line break, and the indentation of the line that holds `offset`."""
    line = line_span(text, offset).of(text)
    return line_break(text) + line[: len(line) - len(line.lstrip(" \t"))]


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

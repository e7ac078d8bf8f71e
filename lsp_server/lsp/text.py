"""A document's text, and the editor's positions in it.

The text is kept in pieces, so that neither an edit nor a position costs more in a long file or on a long line.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise, takewhile
from operator import attrgetter, is_

from lsp_server.syntax.edits import common_ends
from lsp_server.syntax.lines import BREAK
from lsp_server.syntax.tree import Span

ENCODINGS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_PIECE = 2048  # characters, roughly

LineAndCharacter = tuple[int, int]


class _Piece:
    """A stretch of text that splits no CRLF."""

    def __init__(self, text: str, encoding: str) -> None:
        self.text = text
        self.length = len(text)
        self._codec, self._unit = ENCODINGS[encoding]
        self.units = self.units_before(len(text))
        self.breaks = text.count("\n")
        if "\r" in text:
            self.breaks += text.count("\r") - text.count("\r\n")

    @cached_property
    def line_starts(self) -> list[int]:
        if "\r" in self.text:
            return [found.end() for found in BREAK.finditer(self.text)]
        return list(accumulate([len(line) + 1 for line in self.text.split("\n")[:-1]]))  # three times as fast

    def units_before(self, offset: int) -> int:
        if self.text.isascii():
            return offset
        return len(self.text[:offset].encode(self._codec, "replace")) // self._unit

    def offset_after(self, units: int) -> int:
        """A place inside a character counts as its start."""
        if self.text.isascii():
            return units
        return len(
            self.text.encode(self._codec, "replace")[: units * self._unit].decode(self._codec, "ignore")
        )


class Text:
    """Never changes. Offsets count code points, and positions count in the encoding that the editor chose."""

    def __init__(self, pieces: list[_Piece], encoding: str) -> None:
        self._pieces = pieces
        self._encoding = encoding
        # What comes before each piece, and last the total.
        self._starts, self._units, self._breaks = (
            [0, *accumulate(map(attrgetter(count), pieces))] for count in ("length", "units", "breaks")
        )

    @classmethod
    def of(cls, text: str, encoding: str) -> "Text":
        return cls(list(_cut(text, encoding)), encoding)

    def __len__(self) -> int:
        return self._starts[-1]

    def __str__(self) -> str:
        return "".join([piece.text for piece in self._pieces])

    def __getitem__(self, where: slice) -> str:
        start, end, _ = where.indices(len(self))
        first, last = self._piece_at(start), self._piece_at(end)
        joined = "".join([piece.text for piece in self._pieces[first : last + 1]])
        return joined[start - self._starts[first] : end - self._starts[first]]

    def replaced(self, span: Span, text: str) -> "Text":
        # The pieces that are cut anew keep their outermost characters, so no CRLF comes to be split.
        first, last = self._piece_at(max(span.start - 1, 0)), self._piece_at(span.end)
        stretch = self[self._starts[first] : span.start] + text + self[span.end : self._starts[last + 1]]
        return Text(
            [*self._pieces[:first], *_cut(stretch, self._encoding), *self._pieces[last + 1 :]], self._encoding
        )

    def common_ends(self, other: "Text") -> tuple[int, int]:
        """Count the characters that both start with, and then end with. Shared pieces are not even read."""
        leading = _shared(self._pieces, other._pieces)
        trailing = _shared(self._pieces[leading:][::-1], other._pieces[leading:][::-1])
        head, tail = self._starts[leading], len(self) - self._starts[-1 - trailing]
        more_head, more_tail = common_ends(self[head : len(self) - tail], other[head : len(other) - tail])
        return head + more_head, tail + more_tail

    def offset(self, line: int, character: int) -> int:
        """Return a position's offset. One past the end of its line, or of the text, counts as that end."""
        if line > self._breaks[-1]:
            return len(self)
        units = self._units_before(self._line_start(line)) + character
        at = bisect_right(self._units, units, hi=len(self._pieces)) - 1
        offset = self._starts[at] + self._pieces[at].offset_after(units - self._units[at])
        return min(offset, self._line_end(line))

    def position(self, offset: int) -> LineAndCharacter:
        offset = min(offset, len(self))
        at = self._piece_at(offset)
        line = self._breaks[at] + bisect_right(self._pieces[at].line_starts, offset - self._starts[at])
        return line, self._units_before(offset) - self._units_before(self._line_start(line))

    def span(self, start: LineAndCharacter, end: LineAndCharacter) -> Span:
        first = self.offset(*start)
        second = first if end == start else self.offset(*end)
        return Span(min(first, second), max(first, second))

    def _piece_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset, hi=len(self._pieces)) - 1

    def _units_before(self, offset: int) -> int:
        at = self._piece_at(offset)
        return self._units[at] + self._pieces[at].units_before(offset - self._starts[at])

    def _line_start(self, line: int) -> int:
        if line == 0:
            return 0
        at = bisect_left(self._breaks, line) - 1  # the piece in which the line before ends
        return self._starts[at] + self._pieces[at].line_starts[line - self._breaks[at] - 1]

    def _line_end(self, line: int) -> int:
        if line == self._breaks[-1]:
            return len(self)
        following = self._line_start(line + 1)
        return following - (2 if self[max(following - 2, 0) : following] == "\r\n" else 1)


def _cut(text: str, encoding: str) -> Iterator[_Piece]:
    """At least one piece. The last takes the remainder, so that typing leaves no crumbs."""
    cuts = (at + text.startswith("\r\n", at - 1) for at in range(_PIECE, len(text) - _PIECE // 2, _PIECE))
    return (_Piece(text[start:end], encoding) for start, end in pairwise([0, *cuts, len(text)]))


def _shared(first: list[_Piece], second: list[_Piece]) -> int:
    return len(list(takewhile(bool, map(is_, first, second))))

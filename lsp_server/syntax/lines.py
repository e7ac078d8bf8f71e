"""Lines and columns. Only LF, CRLF and CR end a line, as in editors; `str.splitlines` knows more."""

import re

from lsp_server.syntax.tree import Span

BREAK = re.compile(r"\r\n?|\n")


def body_start(text: str) -> int:
    """Return where the text starts, after its byte order marks. Roo Code drops one, and its parser a second."""
    return len(text[:2]) - len(text[:2].lstrip("\ufeff"))


def line_span(text: str, offset: int) -> Span:
    """Return the line that holds `offset`, without its line break."""
    start = text.rfind("\n", 0, offset) + 1
    start = max(start, text.rfind("\r", start, max(offset - text.startswith("\n", offset), 0)) + 1)
    end = feed if (feed := text.find("\n", start)) >= 0 else len(text)
    return Span(start, back if (back := text.find("\r", start, end)) >= 0 else end)


def next_line(text: str, offset: int) -> int:
    """Return where the line after `offset` starts, or the end of the text."""
    found = BREAK.search(text, offset)
    return found.end() if found else len(text)


def column(text: str, offset: int) -> int:
    return max(offset - (line_span(text, offset).start or body_start(text)), 0)


def line_break(text: str) -> str:
    """Return the line ending that `text` uses."""
    found = BREAK.search(text)
    return found[0] if found else "\n"


class Lines:
    """Finds line numbers by counting from the last place that was asked about, since questions come in order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._line = 0
        self._start = self._end = 0  # of that line, as far as it is known

    def column(self, offset: int) -> int:
        """Return an offset's column. Unlike the function, this takes no longer on a very long line."""
        self.number(offset)
        return max(offset - (self._start or body_start(self.text)), 0)

    def number(self, offset: int) -> int:
        if self._start <= offset <= self._end:
            return self._line
        start, self._end = line_span(self.text, offset)
        breaks = self._breaks(min(start, self._start), max(start, self._start))
        self._line += breaks if start > self._start else -breaks
        self._start = start
        return self._line

    def _breaks(self, start: int, end: int) -> int:
        text = self.text
        feeds = text.count("\n", start, end)
        if text.find("\r", start, end) < 0:
            return feeds
        return feeds + text.count("\r", start, end) - text.count("\r\n", start, end)

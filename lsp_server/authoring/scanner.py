"""The keys and values of a file that may not parse, each with its path, by indentation and brackets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from lsp_server.syntax import parse
from lsp_server.syntax.lines import body_start
from lsp_server.syntax.tree import MAX_DEPTH, Span

KeyPath = tuple[str | int, ...]

_LINE = re.compile(r"[\ufeff \t\xa0]*([^\r\n]*)\r?\n?")
_QUOTED = r""""(?:[^"\\\r\n]|\\.)*"?|'(?:[^'\r\n]|'')*'?"""
_DASH = re.compile(r"-(?:[ \t]+|(?![^\r\n]))")
_PROPERTIES = re.compile(r"(?:[&!]\S*[ \t]*)*")
_KEY = re.compile(r"""("[^"\r\n]*"|'[^'\r\n]*'|[^\s#"'\[{][^:#\r\n]{0,80}?) *:(?:[ \t]+|(?![^\r\n]))""")
_VALUE = re.compile(rf"{_QUOTED}|[^\s#](?:[ \t]*[^\s#]|#)*")
_FLOW = re.compile(
    rf"(?:\s|(?:#|//)[^\r\n]*)*({_QUOTED}|[\[\]{{}},:]|(?:[^\s\[\]{{}},:]|:(?=\S)| +(?=[^\s\[\]{{}},:#]))+)"
)
_FIRST_ENTRY = re.compile(r"""customModes"?\s*:\s*?(?:\[\s*?)?(?:\s*#.*)*\s*?(\n[ \t]*)([-{])""")


class Token(NamedTuple):
    # `open` is a dash or an opening bracket. A word that has no colon yet counts as a value.
    role: Literal["key", "value", "open", "close"]
    path: KeyPath  # for a key, of its value
    span: Span
    in_brackets: bool = False

    def value(self, text: str) -> str:
        root = parse(self.span.of(text)).root
        return root.string if root and root.string is not None else self.span.of(text).strip("\"'")


@dataclass
class _Level:
    indent: int | None  # None in brackets
    step: str | int | None  # the current key or index; None while a key is awaited


def scan(text: str) -> Iterator[Token]:
    return _Scanner(text, 0, []).tokens()


def scan_entry(text: str, offset: int) -> list[Token]:
    """Return the tokens of the mode around `offset`, or else of the top level. Earlier modes are skipped unread."""
    scanner = _Scanner(text, 0, [])
    first = _FIRST_ENTRY.search(text, 0, offset)
    if first and (start := text.rfind(first[1] + first[2], 0, offset)) > 0:
        indents = (0, len(first[1]) - 1) if first[2] == "-" else (None, None)
        scanner = _Scanner(text, start + 1, [_Level(indents[0], "customModes"), _Level(indents[1], 0)])
    found: list[Token] = []
    for token in scanner.tokens():
        if found and token.path[:2] != found[-1].path[:2] and max(len(token.path), len(found[-1].path)) > 1:
            if token.span.start >= offset:
                break
            found = []
        found.append(token)
    return found


class _Scanner:
    def __init__(self, text: str, start: int, levels: list[_Level]) -> None:
        self.text = text
        self.at = start
        self.levels = levels
        self.text_indent: int | None = None  # lines indented further than this continue a text

    @property
    def path(self) -> KeyPath:
        return tuple(level.step for level in self.levels if level.step is not None)

    def tokens(self) -> Iterator[Token]:
        while self.at < len(self.text) and len(self.levels) <= MAX_DEPTH:
            yield from self.brackets() if self.levels and self.levels[-1].indent is None else self.line()

    def line(self) -> Iterator[Token]:
        text, line = self.text, _LINE.match(self.text, self.at)
        assert line
        (at, end), self.at = line.span(1), line.end()
        margin = line.start() or body_start(text)
        if self.text_indent is not None and at - margin > self.text_indent and at < end:
            yield Token("value", (*self.path, "..."), Span(at, end))
            return
        if at == end or text[at] == "#" or text.startswith("---", at):
            return
        self.text_indent = None
        while (dash := _DASH.match(text, at, end)) and len(self.levels) <= MAX_DEPTH:
            self.enter(at - margin, None)
            yield Token("open", self.path, Span(at, at + 1))
            at = dash.end()
        if key := _KEY.match(text, at, end):
            self.enter(at - margin, key[1].strip("\"'"))
            yield Token("key", self.path, Span(*key.span(1)))
            at = key.end()
        elif at == line.start(1):
            self.leave(at - margin)
        if properties := _PROPERTIES.match(text, at, end):
            at = properties.end()
        if text.startswith(("[", "{"), at):
            self.at = at
            yield from self.brackets()
        elif value := _VALUE.match(text, at, end):
            self.text_indent = self.levels[-1].indent if key else None
            yield Token("value", self.path, Span(*value.span()))

    def enter(self, indent: int, key: str | None) -> None:
        """Move to the next key, or with None to the next item, of the block at `indent`."""
        levels = self.levels
        while levels and ((levels[-1].indent or 0) > indent or (key is not None and self.is_list_at(indent))):
            levels.pop()
        if key is None and self.is_list_at(indent):
            levels[-1].step = int(levels[-1].step or 0) + 1
        elif key is not None and levels and levels[-1].indent == indent:
            levels[-1].step = key
        else:
            levels.append(_Level(indent, 0 if key is None else key))

    def leave(self, indent: int) -> None:
        """End the blocks at and below an indentation, since a bare word there belongs to none of their members."""
        while self.levels and (self.levels[-1].indent or 0) >= indent:
            self.levels.pop()

    def is_list_at(self, indent: int) -> bool:
        return (
            bool(self.levels) and self.levels[-1].indent == indent and isinstance(self.levels[-1].step, int)
        )

    def brackets(self) -> Iterator[Token]:
        """Yield one token inside brackets."""
        if not (found := _FLOW.match(self.text, self.at)):
            self.at = len(self.text)
            return
        self.at, word, span = found.end(), found[1], Span(*found.span(1))
        if word in ("[", "{"):
            yield Token("open", self.path, span, True)
            self.levels.append(_Level(None, 0 if word == "[" else None))
            return
        level = self.levels[-1]
        if word in ("]", "}"):
            self.levels.pop()
            yield Token("close", self.path, span, True)
        elif word == ",":
            level.step = level.step + 1 if isinstance(level.step, int) else None
        elif word != ":":
            following = self.text[self.at : self.at + 40].lstrip(" ")
            is_key = not isinstance(level.step, int) and following.startswith(":")
            level.step = word.strip("\"'") if is_key else level.step
            yield Token("key" if is_key else "value", self.path, span, True)

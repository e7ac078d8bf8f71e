"""JSON with positions. Trailing commas are accepted, as a YAML parser accepts them."""

import json
import re
from typing import NoReturn

from lsp_server.syntax.lines import body_start
from lsp_server.syntax.tree import (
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
    number,
    too_many,
    well_formed,
)

_SPACE = re.compile(r"[ \t\r\n]*")
_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_CONSTANTS = {"true": True, "false": False, "null": None}
_TOKEN = re.compile(r'"[^"\n]{0,40}"?|\w{1,40}|.?')
_COMMENT = re.compile(r"//[^\r\n]*|/\*[^\r\n]*")
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_NEXT_VALUE = rf"[\ufeff\s,:\]}}]*+(?:{_STRING}|{_LITERAL.pattern}|[\[{{])"  # or its opening bracket
_ONE_TOO_MANY = f"(?:{_NEXT_VALUE}){{{MAX_NODES + 1}}}+"
_decode = json.JSONDecoder().raw_decode


def parse_json(text: str) -> Parsed:
    if is_crowded(text) and (excess := re.match(_ONE_TOO_MANY, text)):
        return Parsed(None, too_many(excess.end() - 1), is_json=True)
    parser = _Parser(text)
    try:
        root = parser.value(1)
        if parser.peek():
            parser.expected("the end of the file")
    except Stop as stop:
        return Parsed(None, stop.fault, is_json=True)
    return Parsed(root, is_json=True, is_strict_json=parser.strict, nodes=parser.nodes)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = body_start(text)
        self.strict = self.at == 0
        self.nodes = 0

    def peek(self) -> str:
        """Return the next character that is not a space."""
        char = self.text[self.at : self.at + 1]
        if char > " " or not (space := _SPACE.match(self.text, self.at)):
            return char
        self.at = space.end()
        return self.text[self.at : self.at + 1]

    def value(self, depth: int) -> Node:
        first, start = self.peek(), self.at
        self.nodes += 1
        check_size(depth if first in "{[" else 0, self.nodes, start)
        if first == '"':
            return self.string()
        if first == "{":
            pairs: list[Pair] = []
            while self.more("}", first=not pairs):
                pairs.append(self.pair(depth + 1))
            return Map(start, self.at, pairs, "flow")
        if first == "[":
            items: list[Node] = []
            while self.more("]", first=not items):
                items.append(self.value(depth + 1))
            return List(start, self.at, items, "flow")
        if not (literal := _LITERAL.match(self.text, start)):
            self.expected("a value")
        self.at = literal.end()
        return Scalar(start, self.at, _CONSTANTS[literal[0]] if first in "tfn" else number(literal[0]))

    def more(self, closer: str, *, first: bool) -> bool:
        """Step over the opening bracket or a comma. At the closing bracket, step over it and say no."""
        if first or self.peek() == ",":
            self.at += 1
            if self.peek() != closer:
                return True
            self.strict &= first
        elif self.peek() != closer:
            self.expected(f'a comma or "{closer}"', lacks_comma=self.peek() in ('"', "{", "["))
        self.at += 1
        return False

    def pair(self, depth: int) -> Pair:
        if self.peek() != '"':
            self.expected("a key in double quotes")
        key = self.value(depth)
        if self.peek() != ":":
            self.expected("a colon")
        self.at += 1
        return Pair(key, self.value(depth))

    def string(self) -> Scalar:
        start = self.at
        try:
            value, self.at = _decode(self.text, start)
        except json.JSONDecodeError as error:
            if "escape" in error.msg:
                at = self.text.rfind("\\", start, error.pos + 1)
                message = "This is not an escape that JSON knows: write a backslash twice"
                raise Stop(Fault("escape", Span(at, at + 2), message)) from None
            message = "This text needs a closing quote on its line: write a line break as \\n, a tab as \\t"
            raise Stop(Fault("other", Span(start, max(error.pos, start + 1)), message)) from None
        return Scalar(start, self.at, well_formed(value), '"')

    def expected(self, wanted: str, *, lacks_comma: bool = False) -> NoReturn:
        if comment := _COMMENT.match(self.text, self.at):
            raise Stop(Fault("comment", Span(*comment.span()), "JSON has no comments"))
        token = _TOKEN.match(self.text, self.at)
        if token and token[0]:
            raise Stop(
                Fault("comma" if lacks_comma else "other", Span(*token.span()), f"Expected {wanted} here")
            )
        end = len(self.text.rstrip())
        raise Stop(Fault("other", Span(end - 1, end), f"Expected {wanted}, but the file ends"))

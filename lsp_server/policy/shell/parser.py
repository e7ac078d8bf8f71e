"""Shell text to a flat list of simple commands, including those inside substitutions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.model import limits

_MAX_DEPTH = 32

_BLANK = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
_OPERATOR = re.compile(r"&&|\|\||\|&?|;|&(?!>)|\n")
_REDIRECT = re.compile(r"[0-9]*(<<<|<<-?|<>|<&|>&|>>|>\||<(?!\()|>(?!\())|(&>>?)")
_ORDINARY = re.compile(r"[^ \t\n;&|()<>'\"\\$`]+")
_QUOTED_ORDINARY = re.compile(r"[^\"\\$`]+")
_VARIABLE = re.compile(r"\$(?:\w+|[@*#?$!-]|\{#?\w+(?:(?::?[-+]|##?|%%?)[\w./*,:@ -]*)?\})", re.ASCII)
_ARITHMETIC = re.compile(r"\$\(\([0-9 +*/%-]*\)\)")
_ESCAPED_STRING = re.compile(r"\$'(?:[^'\\]|\\.)*'", re.DOTALL)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=", re.ASCII)

_GROUPING = frozenset({"if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "!"})
_UNSUPPORTED = frozenset({"case", "select", "function", "coproc", "[["})


class Unparsable(Exception):
    """The text is malformed, or uses syntax whose effect this parser does not follow."""


class TooLong(Exception):
    """The text has more parts than one decision should take the time for."""


class Word(NamedTuple):
    text: str  # without its quotes; an expansion stays as it was written
    dynamic: bool = False  # it holds an expansion, so it could become anything
    wildcard: bool = False  # it holds an unquoted `*`, `?`, `[` or `{a,b}`

    @property
    def literal(self) -> bool:
        return not (self.dynamic or self.wildcard)


class Command(NamedTuple):
    words: tuple[Word, ...]
    assignments: tuple[Word, ...] = ()
    reads: tuple[Word, ...] = ()  # redirected from
    writes: tuple[Word, ...] = ()  # redirected to
    after: str = ";"  # the operator or keyword before it
    documents: Sequence[Word] = ()  # the text that it is given as input


SUBSHELL_END = Command((), after=")")  # what a subshell did to its folder ends here


class _Document(NamedTuple):
    delimiter: str
    strips_tabs: bool
    expands: bool
    destination: list[Word]


class Budget:
    """Counts the words of a script, and of all the scripts inside it."""

    def __init__(self) -> None:
        self._left = limits.COMMAND_WORDS

    def spend(self) -> None:
        self._left -= 1
        if self._left < 0:
            raise TooLong


def parse(text: str, budget: Budget) -> list[Command]:
    if "\0" in text:
        raise Unparsable
    commands: list[Command] = []
    _Parser(text, commands, 0, budget).sequence()
    return commands


class _Parser:
    def __init__(self, text: str, commands: list[Command], depth: int, budget: Budget) -> None:
        self.budget = budget
        self.text = text
        self.at = 0
        self.commands = commands
        self.depth = depth
        self.documents: list[_Document] = []  # those whose text has yet to come

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.at):
            self.at = found.end()
        return found

    def skip(self, literal: str) -> bool:
        found = self.text.startswith(literal, self.at)
        self.at += len(literal) if found else 0
        return found

    def sequence(self, closer: str | None = None) -> None:
        """Commands up to `closer`, or to the end."""
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise Unparsable
        after = ";"
        while True:
            found = self.command(after)
            if operator := self.take(_OPERATOR):
                if operator[0] == "\n":
                    self.here_documents()
                if found or operator[0] != "\n":  # a line may break after `&&` or `|`
                    after = operator[0].replace("\n", ";")
            elif self.skip(closer) if closer else self.at == len(self.text):
                self.depth -= 1
                return
            else:
                raise Unparsable

    def command(self, after: str) -> bool:
        """One simple command or subshell. Returns whether there was anything."""
        words: list[Word] = []
        assignments: list[Word] = []
        reads: list[Word] = []
        writes: list[Word] = []
        documents: list[Word] = []
        self.take(_BLANK)
        begin = self.at
        while self.take(_BLANK):
            start = self.at
            if redirect := self.take(_REDIRECT):
                self.redirect(redirect[1] or redirect[2], reads, writes, documents)
            elif self.skip("("):
                if words or assignments or self.skip("("):
                    raise Unparsable  # a function, an array or arithmetic
                self.sequence(")")
                after = ")"
            elif (word := self.word()) is None:
                break
            elif words:
                words.append(word)
            elif (source := self.text[start : self.at]) in _UNSUPPORTED:
                raise Unparsable
            elif source == "time" and not self.text[self.at : self.at + 20].lstrip().startswith("-"):
                pass
            elif source in _GROUPING and not assignments:
                after = source
            elif _ASSIGNMENT.match(source):
                assignments.append(word)
            else:
                words.append(word)
        if words or assignments or reads or writes or after == ")":
            self.commands.append(
                Command(tuple(words), tuple(assignments), tuple(reads), tuple(writes), after, documents)
            )
        return self.at > begin

    def redirect(self, operator: str, reads: list[Word], writes: list[Word], documents: list[Word]) -> None:
        self.take(_BLANK)
        start = self.at
        if (target := self.word()) is None:
            raise Unparsable
        if operator in ("<<", "<<-"):
            source = self.text[start : self.at]
            if target.dynamic or "\n" in source:
                raise Unparsable
            self.documents.append(_Document(target.text, operator == "<<-", source == target.text, documents))
        elif operator == "<<<":
            documents.append(target)
        elif operator == "<":
            reads.append(target)
        elif not (operator[-1] == "&" and re.fullmatch("[0-9]+|-", target.text)):
            writes.append(target)

    def here_documents(self) -> None:
        for delimiter, strips_tabs, expands, destination in self.documents:
            tabs = r"\t*" if strips_tabs else ""
            end = re.compile(f"^{tabs}{re.escape(delimiter)}$", re.MULTILINE).search(self.text, self.at)
            body = self.text[self.at : end.start() if end else None]
            if expands:
                if "\\\n" in body:
                    raise Unparsable  # a joined line could form the delimiter
                destination.append(_Parser(body, self.commands, self.depth, self.budget).quoted(closer=None))
            else:
                destination.append(Word(body))
            self.at = end.end() if end else len(self.text)
        self.documents.clear()

    def word(self) -> Word | None:
        parts: list[Word] = []
        unquoted = ""
        while True:
            self.budget.spend()
            start = self.at
            if ordinary := self.take(_ORDINARY):
                parts.append(Word(ordinary[0]))
                unquoted += ordinary[0]
            elif self.skip("\\"):
                parts.append(Word(self.text[self.at : self.at + 1].strip("\n")))
                self.at = min(self.at + 1, len(self.text))
            elif self.skip("'"):
                parts.append(Word(self.until("'")))
            elif self.skip('"'):
                parts.append(self.quoted('"'))
            elif self.skip("<(") or self.skip(">("):
                self.substitution()
                parts.append(Word(self.text[start : self.at], dynamic=True))
            elif self.take(_ESCAPED_STRING) or self.skip('$"'):
                if self.text[start + 1] == '"':
                    raise Unparsable  # a translated string
                parts.append(Word(self.text[start : self.at], dynamic=True))
            elif expansion := self.expansion():
                parts.append(expansion)
            elif not parts:
                return None
            else:
                # Like a wildcard, `{a,b}` becomes several words that start alike.
                inner = unquoted.partition("{")[2].rpartition("}")[0]
                is_class = "[" in unquoted and "]" in unquoted
                wildcard = "*" in unquoted or "?" in unquoted or is_class or "," in inner or ".." in inner
                return Word(
                    "".join(part.text for part in parts), any(part.dynamic for part in parts), wildcard
                )

    def quoted(self, closer: str | None) -> Word:
        parts: list[Word] = []
        while not (self.skip(closer) if closer else self.at == len(self.text)):
            self.budget.spend()
            if ordinary := self.take(_QUOTED_ORDINARY):
                parts.append(Word(ordinary[0]))
            elif self.skip("\\"):
                escaped = next((char for char in '$`"\\\n' if self.skip(char)), "\\")
                parts.append(Word(escaped.strip("\n")))
            elif expansion := self.expansion():
                parts.append(expansion)
            elif not self.skip('"'):
                raise Unparsable
        return Word("".join(part.text for part in parts), any(part.dynamic for part in parts))

    def expansion(self) -> Word | None:
        start = self.at
        if self.take(_VARIABLE) or self.take(_ARITHMETIC):
            pass
        elif self.text.startswith(("${", "$((", "$[", "$\\\n"), self.at):
            raise Unparsable  # these can assign, or run what a variable holds
        elif self.skip("$("):
            self.substitution()
        elif self.skip("`"):
            if "\\" in (inner := self.until("`")):
                raise Unparsable
            _Parser(inner, self.commands, self.depth, self.budget).sequence()
            self.commands.append(SUBSHELL_END)
        else:
            return Word("$") if self.skip("$") else None
        return Word(self.text[start : self.at], dynamic=True)

    def substitution(self) -> None:
        """The rest of a `$(...)`. Here-documents that began outside it also continue outside it."""
        outside, self.documents = self.documents, []
        self.sequence(")")
        if self.documents:
            raise Unparsable
        self.documents = outside
        self.commands.append(SUBSHELL_END)

    def until(self, closer: str) -> str:
        end = self.text.find(closer, self.at)
        if end < 0:
            raise Unparsable
        inner, self.at = self.text[self.at : end], end + 1
        return inner

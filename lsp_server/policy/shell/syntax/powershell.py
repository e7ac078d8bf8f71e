"""Plain PowerShell to a flat list of commands: pipelines and lists of words, strings and redirects.

All else is `Unparsable`: script blocks, expressions, subexpressions, assignments and escapes.
"""

import re
from collections.abc import Iterator

from lsp_server.policy.shell.syntax.parser import Budget, Unparsable
from lsp_server.policy.shell.syntax.words import Command, Part, Word

COMMA = Word(",", parts=(Part(",", quoted=False),))  # between the elements of a list

# PowerShell takes other dashes, quotes and spaces for the plain ones.
_LOOKALIKES = (
    "[\0\x0b\x0c\x85\xa0\u1680\u2000-\u200a\u2013-\u2015\u2018-\u201e\u2028\u2029\u202f\u205f\u3000]|\r(?!\n)"
)
_BLANK = r"(?:[ \t\r]|`\r?\n)*(?:#[^\n]*)?"
_OPERATOR = r"&&|\|\||\||;|\n"
_REDIRECT = r"[2-6*]>&1|([1-6*]?>>?)"
_END = r"(?![^\s;|,])"
_BARE = r"""[^\s;|,&<>(){}'"`$]+"""
_VARIABLE = r"(?a)\$(?:env:)?[A-Za-z_]\w*(?![\w:.\[?])"
_SINGLE_QUOTED = r"'((?:[^']|'')*)'"
_DOUBLE_QUOTED = r'"((?:[^"`]|"")*)"'
_HERE_STRING = r"(?s)@'\r?\n(.*?)\r?\n'@"
_ENVIRONMENT = r"""(?ai)\$env:(\w+) *= *(?=['"\d])"""
_PROGRAM = r"(?a)[A-Za-z_][\w.:/\\-]*|\.{1,2}[/\\][\w./\\-]+|/[\w./-]+"
_KEYWORDS = """begin break catch class clean configuration continue data define do dynamicparam else elseif end enum
    exit filter finally for foreach from function hidden if in inlinescript param parallel process return sequence
    static switch throw trap try until using var while workflow"""


def parse(text: str, budget: Budget) -> list[Command]:
    if re.search(_LOOKALIKES, text):
        raise Unparsable
    return list(_Parser(text, budget).commands())


class _Parser:
    def __init__(self, text: str, budget: Budget) -> None:
        self.text, self.at, self.budget = text, 0, budget

    def take(self, pattern: str) -> re.Match[str] | None:
        self.budget.spend()
        if found := re.compile(pattern).match(self.text, self.at):
            self.at = found.end()
        return found

    def is_at(self, pattern: str) -> bool:
        return re.compile(pattern).match(self.text, self.at) is not None

    def commands(self) -> Iterator[Command]:
        after = ";"
        while self.take(_BLANK) and self.at < len(self.text):
            if self.take("\n") or (after == ";" and self.take(";")):
                continue
            command = self.command(after)
            operator = self.take(_OPERATOR)
            if not operator and self.at < len(self.text):
                raise Unparsable
            after = operator[0].replace("\n", ";") if operator else ";"
            yield command._replace(is_in_main_shell=command.after == ";" and after != "|")
        if after != ";":
            raise Unparsable

    def command(self, after: str) -> Command:
        words, writes = self.start(after), list[Word]()
        takes_arguments = len(words) == 1
        while self.take(_BLANK) and not self.is_at(rf"{_OPERATOR}|\Z"):
            if redirect := self.take(_REDIRECT):
                if redirect[1] and self.take(_BLANK) and not self.take(rf"(?i)\$null{_END}"):
                    if self.is_at("-"):  # it reads as a parameter
                        raise Unparsable
                    writes.append(self.word())
            elif not takes_arguments:
                raise Unparsable
            else:
                words.append(COMMA if self.take(",") else self.word())
        return Command(tuple(words), writes=tuple(writes), after=after)

    def start(self, after: str) -> list[Word]:
        """Read a program's name. A string by itself is output, and `$env:NAME = value` is an export."""
        if after == ";" and (variable := self.take(_ENVIRONMENT)):
            value = self.word()
            if not (value.literal and (value.parts[0].quoted or value.text.isdecimal())):
                raise Unparsable
            return [Word("export"), Word(f"{variable[1].upper()}={value.text}")]
        if after != "|" and self.is_at("""['"]|@'"""):
            return [Word("Write-Output"), self.word()]
        is_called = self.take("& +") and self.is_at("['\"]")
        program = self.word()
        is_bare = re.fullmatch(_PROGRAM, program.text) and not any(part.quoted for part in program.parts)
        if not program.literal or not (is_called or is_bare) or program.text.lower() in _KEYWORDS.split():
            raise Unparsable
        return [program]

    def word(self) -> Word:
        if text := self.take(_HERE_STRING):
            parts = [Part(text[1])]
        elif variable := self.take(_VARIABLE):
            parts = [Part(variable[0], "unknown", quoted=False)]  # it may be a list
            if self.is_at(r"[/\\]"):
                parts += self.rest_of_word()
        elif not (parts := self.string()):
            if self.is_at("@|--%"):
                raise Unparsable
            parts = self.rest_of_word()
        if not parts or not self.is_at(_END):
            raise Unparsable
        return Word.of(parts)

    def rest_of_word(self) -> list[Part]:
        """Read a bare word. It may hold strings, but after a dash those stay as they are typed, or split it."""
        parts: list[Part] = []
        while True:
            if bare := self.take(_BARE):
                parts.append(Part(bare[0], quoted=False))
            elif parts and re.fullmatch(r"-[^-].*|\d.*", parts[0].text) and self.is_at("['\"]"):
                raise Unparsable
            elif string := self.string():
                parts += string
            else:
                return parts

    def string(self) -> list[Part]:
        if single := self.take(_SINGLE_QUOTED):
            return [Part(single[1].replace("''", "'"))]
        if not (double := self.take(_DOUBLE_QUOTED)):
            return []
        pieces = re.split(r"(?a)(\$(?:env:)?\w+)", double[1].replace('""', '"'))
        if any(re.search(r"\$[^\s|)]", text) for text in pieces[::2]) or any(
            text.startswith((":", "?")) for text in pieces[2::2]
        ):
            raise Unparsable
        return [Part(text, "unknown" if at % 2 else "text") for at, text in enumerate(pieces)]

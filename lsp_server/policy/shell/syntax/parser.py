"""Shell text to a flat list of simple commands, including those inside substitutions."""

import re
from functools import cache
from typing import NamedTuple

from lsp_server.model import limits
from lsp_server.policy.shell.syntax.variables import ARRAY, CURRENT_FOLDER, kind_of_expansion
from lsp_server.policy.shell.syntax.words import NO_CHAIN, SUBSHELL_END, Command, Part, Word

_MAX_DEPTH = 32

_compiled = cache(re.compile)  # on first use, since most commands need few of these patterns
_BLANK = r"(?:[ \t]|\\\n)*(?:#[^\n]*)?"
_OPERATOR = r"&&|\|\||\|&?|;|&(?!>)|\n"
_REDIRECT = r"[0-9]*(<<<|<<-?|<>|<&|>&|>>|>\||<(?!\()|>(?!\())|(&>>?)"
_ORDINARY = r"[^ \t\n;&|()<>'\"\\$`]+"
_QUOTED_ORDINARY = r"[^\"\\$`]+"
_VARIABLE = r"""(?ax)\$(?: \w+ | [@*#?$!-] | \{ \#?\w+ (?:\[(?:\d+|[@*])\])?
        (?: (?::?[-+?]|[#%/]) (?:[\w./*,:@#%~=\ -]|\$\w)* | (?::\d+){1,2} )? \} )"""
_ESCAPED_STRING = r"(?s)\$'(?:[^'\\]|\\.)*'"
_ASSIGNMENT = r"(?a)[A-Za-z_]\w*\+?="
_NAME = r"(?a)[A-Za-z_]\w*"
_IN_ARITHMETIC = r"[0-9 \t+*/%<>=!&|^~?:,;-]+"
_TWO_OPERANDS = r"\w\s+\w"
_IN_CONDITION = r"&&|\|\|?|[()]|[<>](?!\()"
_BRANCH_END = r";;&?|;&"
_ESAC = r"esac(?![^\s;&|()<>])"

_OPENERS = frozenset({"if", "while", "until", "{"})
_CLOSERS = frozenset({"fi", "done", "}"})
_GROUPING = _OPENERS | _CLOSERS | {"then", "elif", "else", "do", "!"}
_UNSUPPORTED = frozenset({"select", "function", "coproc"})

_FUNCTION = r"(?a)(?:function +([A-Za-z_][\w-]*)(?: *\( *\))?|([A-Za-z_][\w-]*) *\( *\))\s*\{(?=\s)"
_BODY_END = r"\}(?![^\s;&|()<>])"
_AFTER_BODY = r"[ \t]*(?:;|&&|\n|#|\Z)"
# A function of one of these names would change what other text means.
_RESERVED = r"""(?x)alias|break|builtin|cat|cd|command|continue|date|eval|exec|exit|export|git|go|local|mktemp|pwd
    |read|readonly|return|set|shift|source|times|trap|unset"""
_PLAIN_ELEMENT = r"[\w./@:][\w./@:*-]*"


class Unparsable(Exception):
    """The text is malformed, or uses syntax whose effect this parser does not follow."""


class TooLong(Exception):
    """The text has more parts than one decision should take the time for."""


class _Document(NamedTuple):
    delimiter: str
    strips_tabs: bool
    expands: bool
    destination: list[Word]


class _Function(NamedTuple):
    body: str
    is_sure: bool  # to be defined, so that no program of its name runs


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
    _Parser(text, commands, budget, depth=0, chain=0).sequence()
    return commands


class _Parser:
    def __init__(self, text: str, commands: list[Command], budget: Budget, depth: int, chain: int) -> None:
        self.text = text
        self.at = 0
        self.commands = commands
        self.budget = budget
        self.depth = depth  # in subshells, substitutions and the branches of a `case`
        self.blocks = 0  # open ones, such as an `if` or a loop
        self.chain = chain
        self.documents: list[_Document] = []  # those whose text has yet to come
        self.functions: dict[str, _Function] = {}
        self.body_at: int | None = None  # in a function, how many blocks are open around it

    def inner(self, text: str, chain: int) -> "_Parser":
        parser = _Parser(text, self.commands, self.budget, self.depth, chain)
        parser.functions = self.functions
        return parser

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := _compiled(pattern).match(self.text, self.at):
            self.at = found.end()
        return found

    def is_at(self, pattern: str) -> bool:
        return _compiled(pattern).match(self.text, self.at) is not None

    def skip(self, literal: str) -> bool:
        found = self.text.startswith(literal, self.at)
        self.at += len(literal) if found else 0
        return found

    def skip_blank_lines(self) -> None:
        while self.take(_BLANK) and self.skip("\n"):
            self.budget.spend()
            self.here_documents()

    def descend(self) -> None:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise Unparsable

    # Commands

    def sequence(self, closer: str | None = None) -> None:
        """Read commands up to `closer`, or to the end. The closer `;;` stands for any end of a branch."""
        self.descend()
        after = ";"
        while True:
            earlier = len(self.commands)
            found = self.command(after)
            if closer == ";;" and (self.take(_BRANCH_END) or self.is_at(_ESAC)):
                break
            if operator := self.take(_OPERATOR):
                if found or operator[0] != "\n":  # a line may break after `&&` or `|`
                    after = operator[0].replace("\n", ";")
                    self.end_command(after, is_new=len(self.commands) > earlier)
                if operator[0] == "\n":
                    self.here_documents()
            elif self.skip(closer) if closer else self.at == len(self.text):
                break
            else:
                raise Unparsable
        self.depth -= 1

    def subshell(self, closer: str | None = None) -> None:
        earlier = len(self.commands)
        self.sequence(closer)
        self.commands[earlier:] = [
            each._replace(subshells=each.subshells + 1) for each in self.commands[earlier:]
        ]

    def end_command(self, operator: str, *, is_new: bool) -> None:
        if self.depth > 1 or self.blocks:
            return
        if is_new and operator in (";", "&&", "||") and self.commands[-1].after in (";", "&&"):
            self.commands[-1] = self.commands[-1]._replace(is_in_main_shell=True)
        if operator == "&":  # all of the chain ran in a subshell
            self.commands.append(Command((), after="&"))
        if operator not in ("&&", "|", "|&"):
            self.chain += 1

    def command(self, after: str) -> bool:
        """Read one simple or compound command. Returns whether there was anything."""
        words: list[Word] = []
        assignments: list[Word] = []
        reads: list[Word] = []
        writes: list[Word] = []
        documents: list[Word] = []
        self.take(_BLANK)
        begin = self.at
        while self.take(_BLANK):
            start, is_first = self.at, not (words or assignments)
            if is_first and (self.is_at(_ESAC) or (self.blocks == self.body_at and self.is_at(_BODY_END))):
                break
            if is_first and (header := self.take(_FUNCTION)):
                self.function(header[1] or header[2], after)
                after = ")"
            elif redirect := self.take(_REDIRECT):
                self.redirect(redirect[1] or redirect[2], reads, writes, documents)
            elif (is_first or [word.text for word in words[:2]] == ["for"]) and self.skip("(("):
                self.arithmetic("((", after)
            elif self.skip("("):
                if not is_first:
                    raise Unparsable
                self.subshell(")")
                after = ")"
            elif (word := self.word()) is None:
                break
            elif words:
                words.append(word)
            elif re.match(_ASSIGNMENT, source := self.text[start : self.at]):
                assignments.append(self.array(word, after) if source[-1] == "=" and self.skip("(") else word)
            elif source in _UNSUPPORTED or (assignments and source in ("case", "[[")):
                raise Unparsable
            elif source == "time" and not self.text[self.at : self.at + 20].lstrip().startswith("-"):
                pass
            elif source in _GROUPING and is_first:
                self.blocks += (source in _OPENERS) - (source in _CLOSERS)
                after = source
            elif source == "case":
                self.case(word, after)
                after = ")"
            elif source == "[[":
                words += [word, *self.condition()]
            else:
                self.blocks += source == "for"
                words.append(word)
        if words or assignments or reads or writes or after in (")", "done"):
            redirects = tuple(reads), tuple(writes)
            self.add(Command(tuple(words), tuple(assignments), *redirects, after, documents, self.chain))
        return self.at > begin

    def add(self, command: Command) -> None:
        """Add a command. A call of a function is followed by its body, in which `$1` could be anything."""
        name = command.words[0].text if command.words and command.words[0].literal else ""
        if name == "unset" and self.functions:
            raise Unparsable
        if (function := self.functions.get(name)) is None:
            self.commands.append(command)
            return
        # A here-document is for whatever the body runs, so then the call stays a step that may do anything.
        if function.is_sure and not (self.documents or command.documents):
            command = command._replace(words=(Word(":"), *command.words[1:]))
        self.commands.append(command)
        self.inner(function.body, self.chain).sequence()
        self.commands.append(Command((), chain=self.chain))  # it may have returned early

    def function(self, name: str, after: str) -> None:
        """Read the rest of a definition. Its body counts here too, since another shell may be given it."""
        if self.documents or name in self.functions or re.fullmatch(_RESERVED, name):
            raise Unparsable
        is_sure, start, outside = (self.depth, self.blocks, after) == (1, 0, ";"), self.at, self.body_at
        self.body_at = self.blocks
        self.subshell("}")
        if self.documents or self.blocks != self.body_at or not self.is_at(_AFTER_BODY):
            raise Unparsable
        is_sure = is_sure and not self.is_at("[ \t]*&&")  # that chain may end in `&`
        self.body_at, self.functions[name] = outside, _Function(self.text[start : self.at - 1], is_sure)

    def array(self, start: Word, after: str) -> Word:
        """Read the rest of a `name=(a b)`. It stands for any one of its elements."""
        elements = []
        self.skip_blank_lines()
        while not self.skip(")"):
            if self.is_at(r"\["):  # a subscript is evaluated
                raise Unparsable
            elements.append(self.required_word())
            self.skip_blank_lines()
        self.commands.append(Command((Word(":"), *elements), after=after, chain=self.chain))
        is_plain = all(not each.dynamic and re.fullmatch(_PLAIN_ELEMENT, each.text) for each in elements)
        return Word.of([*start.parts, Part(ARRAY, "operand" if is_plain else "unknown")])

    def case(self, keyword: Word, after: str) -> None:
        """Read the rest of a `case`. Its subject and patterns are text, apart from their substitutions."""
        self.commands.append(Command((keyword, self.required_word()), after=after, chain=self.chain))
        self.skip_blank_lines()
        if self.required_word().text != "in":
            raise Unparsable
        self.skip_blank_lines()
        while not self.take(_ESAC):
            self.skip("(")
            self.required_word()
            while self.take(_BLANK) and self.skip("|"):
                self.required_word()
            if not self.skip(")"):
                raise Unparsable
            self.sequence(";;")
            self.skip_blank_lines()

    def condition(self) -> list[Word]:
        """Read the rest of a `[[ ]]`."""
        words: list[Word] = []
        while True:
            self.budget.spend()
            self.skip_blank_lines()
            start = self.at
            operator = self.take(_IN_CONDITION)
            words.append(Word(operator[0]) if operator else self.required_word())
            if self.text[start : self.at] == "]]":
                return words

    def arithmetic(self, opener: str, after: str) -> None:
        """Read the rest of a `(( ))`. It counts as a command, since a variable in it can hold one."""
        self.descend()
        parts: list[Part] = []
        open_brackets = 0
        while open_brackets or not self.skip("))"):
            self.budget.spend()
            if name := self.take(_NAME):
                parts.append(Part(f"${name[0]}", "unknown"))
            elif ordinary := self.take(_IN_ARITHMETIC):
                parts.append(Part(ordinary[0]))
            elif self.skip("("):
                open_brackets += 1
                parts.append(Part("("))
            elif open_brackets and self.skip(")"):
                open_brackets -= 1
                parts.append(Part(")"))
            elif expansion := self.expansion(quoted=True):
                parts.append(expansion)
            else:
                raise Unparsable
        expression = Word.of(parts)
        if re.search(_TWO_OPERANDS, expression.text.replace("$", "")) and opener == "((":
            raise Unparsable  # to a plainer shell, this is a command in two subshells
        self.commands.append(Command((Word(opener), expression), after=after, chain=self.chain))
        self.depth -= 1

    def redirect(self, operator: str, reads: list[Word], writes: list[Word], documents: list[Word]) -> None:
        self.take(_BLANK)
        start = self.at
        target = self.required_word()
        if operator in ("<<", "<<-"):
            source = self.text[start : self.at]
            if "$" in source or target.dynamic or "\n" in source:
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
                destination.append(Word.of(self.inner(body, NO_CHAIN).quoted(closer=None)))
            else:
                destination.append(Word(body))
            self.at = end.end() if end else len(self.text)
        self.documents.clear()

    # Words

    def required_word(self) -> Word:
        self.take(_BLANK)
        if (word := self.word()) is None:
            raise Unparsable
        return word

    def word(self) -> Word | None:
        parts: list[Part] = []
        while True:
            self.budget.spend()
            start = self.at
            if ordinary := self.take(_ORDINARY):
                parts.append(Part(ordinary[0], quoted=False))
            elif self.skip("\\"):
                parts.append(Part(self.text[self.at : self.at + 1].strip("\n")))
                self.at = min(self.at + 1, len(self.text))
            elif self.skip("'"):
                parts.append(Part(self.until("'")))
            elif self.skip('"'):
                parts += self.quoted('"') or [Part("")]
            elif self.skip("<(") or self.skip(">("):
                self.substitution()
                parts.append(Part(self.text[start : self.at], "operand"))
            elif self.skip('$"'):
                raise Unparsable  # a translated string
            elif escaped := self.take(_ESCAPED_STRING):
                parts.append(Part(escaped[0], "unknown"))
            elif expansion := self.expansion(quoted=False):
                parts.append(expansion)
            else:
                return Word.of(parts) if parts else None

    def quoted(self, closer: str | None) -> list[Part]:
        parts: list[Part] = []
        while not (self.skip(closer) if closer else self.at == len(self.text)):
            self.budget.spend()
            if ordinary := self.take(_QUOTED_ORDINARY):
                parts.append(Part(ordinary[0]))
            elif self.skip("\\"):
                escaped = next((char for char in '$`"\\\n' if self.skip(char)), "\\")
                parts.append(Part(escaped.strip("\n")))
            elif expansion := self.expansion(quoted=True):
                parts.append(expansion)
            elif self.skip('"'):  # in a here-document
                parts.append(Part('"'))
            else:
                raise Unparsable
        return parts

    def expansion(self, *, quoted: bool) -> Part | None:
        start, earlier = self.at, len(self.commands)
        if variable := self.take(_VARIABLE):
            quoted = quoted and "@" not in variable[0]  # "$@" is several words
        elif self.skip("$(("):
            self.arithmetic("$((", after="wrapped")
            return Part(self.text[start : self.at], "number")
        elif self.text.startswith(("${", "$[", "$\\\n"), self.at):
            raise Unparsable  # these can assign, or run what a variable holds
        elif self.skip("$("):
            self.substitution()
            if quoted and (text := _plain_text(self.commands[earlier:])) is not None:
                del self.commands[earlier:]
                return Part(text)
        elif self.skip("`"):
            if "\\" in (inner := self.until("`")):
                raise Unparsable
            self.inner(inner, self.chain).subshell()
            self.commands.append(SUBSHELL_END)
        else:
            return Part("$") if self.skip("$") else None
        source = self.text[start : self.at]
        if re.fullmatch(CURRENT_FOLDER, source):  # `$(pwd)` is only a way to write `$PWD`
            del self.commands[earlier:]
        return Part(source, kind_of_expansion(source), quoted)

    def substitution(self) -> None:
        """Read the rest of a `$(...)`. Here-documents that began outside it also continue outside it."""
        outside, self.documents = self.documents, []
        self.subshell(")")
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


def _plain_text(substitution: list[Command]) -> str | None:
    """Return the text of a `$(cat <<'EOF' ...)`, which is only a way to quote it."""
    match substitution:
        case [Command([program], (), (), (), ";", [document]), _] if (
            program.text == "cat" and document.literal
        ):
            return document.text.rstrip("\n")
    return None

"""Telling a program's options from its operands."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Literal, NamedTuple

from lsp_server.policy.shell.syntax.words import Word

# Whether a program only reads, given the shapes of its arguments.
ReadCheck = Callable[[Sequence[str]], bool]

GitFiles = Literal["tracked", "untracked", "untracked or ignored"]


class Write(NamedTuple):
    """A path that a program changes."""

    word: Word
    reach: Literal[
        "file",
        "folder",  # it is made
        "tree",  # a file, or a folder with all that it holds
        "existing",  # as a tree, but the word may also be something else, such as a branch
    ] = "file"
    sources: Sequence[Word] = ()  # what is copied or moved there
    suffixes: tuple[str, ...] = ()  # of the only files in a tree that change
    backup: str = ""  # what is added to a file's name for a copy of it
    only: GitFiles | None = None  # the only files in a folder that change


UNNAMED = Write(Word.unknown("files that it does not name"))


def inside(folder: Word, name: str = "...") -> Write:
    """Return a write to a file in a folder. By default its name cannot be told."""
    return Write(folder._replace(text=f"{folder.text.rstrip('/')}/{name}".removeprefix("./")))


class Option(NamedTuple):
    name: str
    value: Word  # empty if it has none


class Arguments(NamedTuple):
    options: list[Option]
    operands: list[Word]
    separated: list[Word] | None  # those of the operands that follow `--`, if that is given
    unknown: set[str]  # the options that the table lacks

    @property
    def texts(self) -> list[str]:
        """The operands, as text."""
        return [word.text for word in self.operands]

    def named(self, *names: str) -> list[Option]:
        """Return the options that are one of `names`. A long one may be cut short."""
        return [
            option
            for option in self.options
            if option.name in names or (option.name in self.unknown and _spelt_out(option.name, names))
        ]

    def has(self, *names: str) -> bool:
        return bool(self.named(*names))

    def values(self, *names: str) -> list[Word]:
        return [option.value for option in self.named(*names)]


def parse(arguments: Sequence[Word], table: str = "", *, ends_at_operand: bool = False) -> Arguments:
    """Split arguments into options and operands, as `getopt_long` does. Short options may be run together.

    In a table, `-e=` takes a value, attached or as the next word, and `-U*` may have one attached, as may every
    long option. `-0` stands for any number, as in `-5`. An option that is not in the table takes no value.
    """
    marks, found = _marks(table), Arguments([], [], None, set())
    words, previous = iter(arguments), ""
    for word in words:
        if word.text == "--":
            rest = list(words)
            if _may_await_value(previous, marks):
                found.unknown.update(each.text for each in rest if each.text.startswith("-"))
            return found._replace(operands=found.operands + rest, separated=rest)
        if word.text == "-" or not word.text.startswith("-"):
            found.operands.append(word)
            if ends_at_operand:
                found.operands.extend(words)
        else:
            for name, attached in _split(word.text, marks):
                if name not in marks:
                    found.unknown.add(name)
                value = word._replace(text=attached)
                if _takes_value(name, marks) and not attached and not word.text.endswith("="):
                    value = next(words, Word(""))
                found.options.append(Option(name, value))
        previous = word.text
    return found


def values_of(arguments: Sequence[Word], table: str) -> list[Word]:
    """Return the values of every option in a table."""
    return parse(arguments, table).values(*_marks(table))


def known(arguments: Sequence[str], table: str) -> Arguments | None:
    """Parse arguments by a table of options. Returns None if one is not in it."""
    found = parse([Word(text) for text in arguments], table)
    return None if found.unknown else found


def only(table: str) -> ReadCheck:
    """Return a check for a program that only reads if it is given no other options than these."""
    return lambda arguments: known(arguments, table) is not None


def matching(pattern: str) -> ReadCheck:
    """Return a check of all the arguments, joined by spaces."""
    return lambda arguments: re.fullmatch(pattern, " ".join(arguments)) is not None


@cache
def _marks(table: str) -> dict[str, str]:
    return {entry.rstrip("=*"): entry[len(entry.rstrip("=*")) :] for entry in table.split()}


def _spelt_out(name: str, names: Iterable[str]) -> list[str]:
    """Return the long options that `name` could be short for."""
    return [each for each in names if len(name) > 3 and each.startswith(name)]


def _takes_value(name: str, marks: dict[str, str]) -> bool:
    meant = [name] if name in marks else _spelt_out(name, marks)
    return bool(meant) and all(marks[each] == "=" for each in meant)


def _split(word: str, marks: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each option in a word, with the value that is attached to it."""
    if word.startswith("--"):
        name, _, value = word.partition("=")
        yield name, value
        return
    for at, letter in enumerate(word[1:], start=2):
        name = "-0" if letter.isdigit() and f"-{letter}" not in marks else f"-{letter}"
        if marks.get(name):
            yield name, word[at:]
            return
        yield name, ""


def _may_await_value(word: str, marks: dict[str, str]) -> bool:
    """Whether an option may take a value that the table does not mention. A `--` after it may then end nothing."""
    if word.startswith("--"):
        return marks.get(word) == ""
    return word.startswith("-") and marks.get(f"-{word[-1]}") == "*"

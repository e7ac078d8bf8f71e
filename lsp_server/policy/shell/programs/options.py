"""Telling a program's options from its operands."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

from lsp_server.policy.shell.commands import Word

# Whether a program only reads, given the shapes of its arguments.
ReadCheck = Callable[[Sequence[str]], bool]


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


class Arguments(NamedTuple):
    options: list[tuple[str, str]]  # each with its value, or with empty text
    operands: list[str]

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]


def known(arguments: Sequence[str], table: str) -> Arguments | None:
    """Read arguments by a table of options. Returns None if one is not in it.

    In a table, `-e=` takes a value, attached or as the next word, and `-U*` may have one attached, as may every
    long option. `-0` stands for any number, as in `-5`.
    """
    marks, found = _marks(table), Arguments([], [])
    words = iter(arguments)
    may_await_value = False
    for word in words:
        if word == "--" and not may_await_value:
            found.operands.extend(words)
        elif word in ("-", "--") or not word.startswith("-"):
            found.operands.append(word)
        else:
            for name, value in _split(word, marks):
                if name not in marks:
                    return None
                takes_next = marks[name] == "=" and not value and not word.endswith("=")
                found.options.append((name, next(words, "") if takes_next else value))
        may_await_value = _may_await_value(word, marks)
    return found


def only(table: str) -> ReadCheck:
    """Return a check for a program that only reads if it is given no other options than these."""
    return lambda arguments: known(arguments, table) is not None


def matching(pattern: str) -> ReadCheck:
    """Return a check of all the arguments, joined by spaces."""
    return lambda arguments: re.fullmatch(pattern, " ".join(arguments)) is not None


def operands(arguments: Sequence[Word], valued: Sequence[str] = ()) -> list[Word]:
    """Return the arguments that are no options. Each option in `valued` takes the next word."""
    found: list[Word] = []
    words = iter(arguments)
    for word in words:
        if word.text == "--":
            found.extend(words)
        elif word.text in valued:
            next(words, None)
        elif not word.text.startswith("-"):
            found.append(word)
    return found


def values_of(arguments: Sequence[Word], *options: str) -> Iterator[Word]:
    """Yield what each of `options` is given: the next word, or what follows its `=`."""
    for before, word in pairwise([Word(""), *arguments]):
        name, equals, value = word.text.partition("=")
        if before.text in options:
            yield word
        elif equals and name in options:
            yield word._replace(text=value)


def has(arguments: Sequence[Word], *options: str) -> bool:
    """Whether one of `options` is given. Short ones may be run together, and a long one cut short."""
    for text in (word.text.partition("=")[0] for word in arguments):
        if re.fullmatch("--.{2,}", text) and any(option.startswith(text) for option in options):
            return True
        if re.fullmatch("-[a-zA-Z]+", text) and any(f"-{letter}" in options for letter in text[1:]):
            return True
    return False


@cache
def _marks(table: str) -> dict[str, str]:
    return {entry.rstrip("=*"): entry[len(entry.rstrip("=*")) :] for entry in table.split()}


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
    """A table need not say of each option that it takes a value. So `--` after such a one ends nothing."""
    if word.startswith("--"):
        return marks.get(word) == ""
    return word.startswith("-") and marks.get(f"-{word[-1]}") == "*"

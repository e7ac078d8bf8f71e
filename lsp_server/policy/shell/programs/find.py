"""`find`."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise, takewhile
from typing import TypeVar

from lsp_server.policy.shell.commands import Word
from lsp_server.policy.shell.programs.options import UNNAMED, Write

PATTERNS = ("-name", "-iname", "-path", "-ipath")

_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_ALONE = """-a -and -daystart -depth -E -empty -executable -false -follow -H -L -ls -mount -nogroup -noleaf -not
    -nouser -o -or -P -print -print0 -prune -quit -readable -true -writable -x -xdev"""
_VALUED = r"""-([acm](min|time)|[ac]?newer|newer[acm][acmt]|i?(l?name|path|regex|wholename)|(max|min)depth|x?type
    |fstype|gid|group|inum|links|perm|printf|regextype|samefile|size|uid|user)"""

_Argument = TypeVar("_Argument", str, Word)


def only_reads(arguments: Sequence[str]) -> bool:
    """What an action runs is a step of its own."""
    words = iter(arguments)
    for word in words:
        if word in _ACTIONS:
            _action(words)
        elif re.fullmatch(_VALUED, word, re.VERBOSE):
            next(words, None)
        elif word.startswith("-") and word not in _ALONE.split():
            return False
    return True


def deletes(arguments: Sequence[Word]) -> bool:
    return any(word.text in ("-delete", "-rm") for word in arguments)


def takes_all(arguments: Sequence[Word]) -> bool:
    """Whether no test singles out some of the files. One that only spares a few, as `! -name .git`, does not."""
    texts = [word.text for word in takewhile(lambda word: word.text not in _ACTIONS, arguments)]
    for before, text, value in zip(["", *texts], texts, [*texts[1:], ""], strict=False):
        is_general = text in ("-mindepth", "-maxdepth") or (text, value) == ("-type", "f") or value == "*"
        is_test = text == "-empty" or re.fullmatch(_VALUED, text, re.VERBOSE)
        if is_test and not is_general and before not in ("!", "-not"):
            return False
    return True


def writes(arguments: Sequence[Word]) -> list[Write]:
    if deletes(arguments):
        return [UNNAMED]
    return [
        Write(word) for option, word in pairwise(arguments) if re.fullmatch("-f(ls|print[0f]?)", option.text)
    ]


def starts(arguments: Sequence[Word]) -> Iterator[Word]:
    """Yield the folders that are searched."""
    rest = dropwhile(lambda word: word.text in ("-E", "-H", "-L", "-P"), arguments)
    return takewhile(lambda word: not word.text.startswith(("-", "(", "!")), rest)


def actions(arguments: Sequence[Word]) -> Iterator[list[Word]]:
    """Yield each command that is run for what is found."""
    words = iter(arguments)
    for word in words:
        if word.text in _ACTIONS:
            yield _action(words)


def _action(words: Iterator[_Argument]) -> list[_Argument]:
    action: list[_Argument] = []
    previous = ""
    for word in words:
        text = word if isinstance(word, str) else word.text
        if text == ";" or (previous, text) == ("{}", "+"):
            break
        action.append(word)
        previous = text
    return action

"""`find`."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import dropwhile, pairwise, takewhile
from typing import TypeVar

from lsp_server.policy.shell.programs.options import UNNAMED, Write
from lsp_server.policy.shell.programs.scanning import Choice, Visited, fits
from lsp_server.policy.shell.syntax.words import Word

PATTERNS = ("-name", "-iname", "-path", "-ipath")

_LEADING = ("-E", "-H", "-L", "-P")
_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_ALONE = """-a -and -daystart -depth -E -empty -executable -false -follow -H -L -ls -mount -nogroup -noleaf -not
    -nouser -o -or -P -print -print0 -prune -quit -readable -true -writable -x -xdev"""
_VALUED = r"""-([acm](min|time)|[ac]?newer|newer[acm][acmt]|i?(l?name|path|regex|wholename)|(max|min)depth|x?type
    |fstype|gid|group|inum|links|perm|printf|regextype|samefile|size|uid|user)"""

_Argument = TypeVar("_Argument", str, Word)


def only_reads(arguments: Sequence[str]) -> bool:
    """Whether `find` itself only reads. What an action runs is a step of its own."""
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


def selects_all(arguments: Sequence[Word]) -> bool:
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
    rest = dropwhile(lambda word: word.text in _LEADING, arguments)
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


_Outcomes = frozenset[bool]  # that a test may have
_TRUE, _FALSE = frozenset({True}), frozenset({False})
_EITHER = _TRUE | _FALSE
_PRINTS = ("-print", "-print0", "-printf")
_FIXED = {"-false": _FALSE} | dict.fromkeys(
    ("-a", "-and", "-depth", "-print", "-print0", "-prune", "-true"), _TRUE
)
_MAX_BRACKETS = 32


def has_action(arguments: Sequence[Word]) -> bool:
    return any(word.text in (*_ACTIONS, *_PRINTS) for word in arguments)


def choice_of(arguments: Sequence[Word]) -> Choice:
    """Return which folders an expression may enter, and which files it may print or run a command on."""
    leading = takewhile(lambda word: word.text in _LEADING, arguments)
    skipped = len([*leading, *starts(arguments)])
    texts = [word.text for word in arguments[skipped:]]
    prints_all = not has_action(arguments)
    if texts.count("(") > _MAX_BRACKETS:
        return lambda entry: True

    def choice(entry: Visited) -> bool:
        evaluation = _Evaluation(texts, entry)
        outcomes = evaluation.alternatives(_TRUE)
        if entry.is_folder:
            return not evaluation.is_pruned or "-depth" in texts
        return evaluation.is_taken or (True in outcomes and prints_all)

    return choice


class _Evaluation:
    """An expression, tried on one entry. Each method is told whether its part may be come to, or surely is."""

    def __init__(self, texts: Sequence[str], entry: Visited) -> None:
        self._left, self._entry = deque(texts), entry
        self.is_taken = self.is_pruned = False

    def alternatives(self, reached: _Outcomes) -> _Outcomes:
        outcomes = self._all_of(reached)
        while self._skip("-o", "-or", ","):
            later = self._all_of(_both(reached, _negated(outcomes)))
            outcomes = _negated(_both(_negated(outcomes), _negated(later)))
        return outcomes

    def _all_of(self, reached: _Outcomes) -> _Outcomes:
        outcomes = _TRUE
        while self._left and self._left[0] not in ("-o", "-or", ",", ")"):
            is_negated = False
            while self._skip("!", "-not"):
                is_negated = not is_negated
            found = self._test(_both(reached, outcomes))
            outcomes = _both(outcomes, _negated(found) if is_negated else found)
        return outcomes

    def _test(self, reached: _Outcomes) -> _Outcomes:
        name = self._next()
        if name == "(":
            outcomes = self.alternatives(reached)
            self._skip(")")
            return outcomes
        self.is_pruned |= name == "-prune" and reached == _TRUE
        self.is_taken |= name in (*_ACTIONS, *_PRINTS) and True in reached
        if name in _ACTIONS:
            _action(self._next() for _ in range(len(self._left)))
        elif re.fullmatch(_VALUED, name, re.VERBOSE):
            matches = self._matches(name, self._next())
            return _EITHER if matches is None else frozenset({matches})
        return _FIXED.get(name, _EITHER)

    def _matches(self, test: str, value: str) -> bool | None:
        entry = self._entry
        if test in ("-maxdepth", "-mindepth", "-printf"):
            return True
        if test == "-type":
            return ("d" if entry.is_folder else "f") in value
        subject = {"name": entry.name, "path": entry.path, "wholename": entry.path}.get(test.lstrip("-i"))
        if subject is None:
            return None
        return fits(value.lower(), subject.lower()) if test.startswith("-i") else fits(value, subject)

    def _next(self) -> str:
        return self._left.popleft() if self._left else ""

    def _skip(self, *texts: str) -> bool:
        return bool(self._left and self._left[0] in texts and self._next())


def _negated(outcomes: _Outcomes) -> _Outcomes:
    return frozenset(not each for each in outcomes)


def _both(first: _Outcomes, second: _Outcomes) -> _Outcomes:
    return frozenset(one and two for one in first for two in second)

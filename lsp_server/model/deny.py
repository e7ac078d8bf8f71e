"""The lists that say "never", and those that say "ask first"."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args

from lsp_server.model.globs import alternatives
from lsp_server.model.words import quoted, series

DenyKey = Literal["read", "edit", "command", "mcp"]
DENY_KEYS: tuple[DenyKey, ...] = get_args(DenyKey)
LIST_KEYS = ("deny", "ask")  # each holds one list for each `DenyKey`

# Each line of these counts as a pattern of `deny.read`.
IGNORE_FILES = (".rooignore", ".kilocodeignore")

EVERY_COMMAND = "*"  # in `deny.command`. It also stops those that only read

_NAMED_AT_MOST = 20


class Deny(NamedTuple):
    """A `deny`, with the `ask` that stands beside it. They have one shape, and are kept and lost together."""

    read: tuple[str, ...] = ()  # these files may not be edited either
    edit: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    mcp: tuple[str, ...] = ()
    is_unreadable: bool = False  # it could have held anything, so it denies everything
    ask: "Deny | None" = None  # never an empty one

    @classmethod
    def from_keys(cls, holder: Mapping[str, Any]) -> "Deny":
        """Read the keys `deny` and `ask` of a mode or of a file."""
        deny, ask = (cls.from_definition(holder.get(key)) for key in LIST_KEYS)
        return deny.with_ask(ask)

    def as_keys(self) -> dict[str, dict[str, list[str]] | None]:
        return {"deny": self.definition(), "ask": self.asked.definition()}

    @classmethod
    def from_definition(cls, definition: Mapping[str, Any] | None) -> "Deny":
        given = definition or {}
        read, edit, command, mcp = (tuple(given.get(key, ())) for key in DENY_KEYS)
        return cls(read, edit, command, mcp, is_unreadable="unreadable" in given)

    def definition(self) -> dict[str, list[str]] | None:
        if self.is_unreadable:
            return {"unreadable": []}
        return {key: list(self.under(key)) for key in DENY_KEYS if self.under(key)} or None

    @property
    def asked(self) -> "Deny":
        return self.ask or Deny()

    def with_ask(self, ask: "Deny") -> "Deny":
        return self._replace(ask=None if ask == Deny() else ask)

    def plus(self, other: "Deny") -> "Deny":
        """Return lists that stop all that either's do."""
        read, edit, command, mcp = (_joined(self.under(key), other.under(key), key) for key in DENY_KEYS)
        both = Deny(read, edit, command, mcp)
        return both.with_ask(self.asked.plus(other.asked)) if self.ask or other.ask else both

    def under(self, key: DenyKey) -> tuple[str, ...]:
        return {"read": self.read, "edit": self.edit, "command": self.command, "mcp": self.mcp}[key]

    @property
    def denies_files(self) -> bool:
        return bool(self.read or self.edit)

    def in_words(self, key: DenyKey, start: str = "never") -> str | None:
        """Return a list as in `never ".env*", except ".env.example"`."""
        patterns = self.under(key)
        denied = [each for each in patterns if not is_exception(each)]
        reopened = [each[1:] for each in patterns if is_exception(each)]
        if not denied:
            return None
        return f"{start} {_listed(denied, 'or')}" + (
            f", except {_listed(reopened, 'and')}" if reopened else ""
        )

    def asking_in_words(self, key: DenyKey) -> str | None:
        return self.asked.in_words(key, "asking first about")

    def is_looser(self, other: "Deny", key: DenyKey) -> bool:
        """Whether one list may let through what the other's stops, or asks about."""
        asked = other.asked.under(key)
        asks_less = _is_looser(self.asked.under(key), asked) and _is_looser(self.under(key), asked)
        return asks_less or _is_looser(self.under(key), other.under(key))


UNREADABLE = Deny(is_unreadable=True)


class DenySource(NamedTuple):
    """One `deny`, and where it is written."""

    deny: Deny
    file: str
    root: str | None = None  # the project that its patterns start from. None for whichever is in use
    holder: Literal["mode", "file", "ignore file", "policy", "other workspace"] = "file"


def is_exception(pattern: str) -> bool:
    return pattern.startswith("!")


def appended(first: Sequence[str], second: Sequence[str], key: DenyKey) -> tuple[str, ...]:
    """Return one list after another, without any exception of the second that could reopen an entry of the first."""
    closed = [entry for entry in first if not is_exception(entry)]
    kept = (
        entry
        for entry in second
        if not (is_exception(entry) and any(_may_overlap(entry, each, key) for each in closed))
    )
    return (*first, *kept)


def _joined(first: tuple[str, ...], second: tuple[str, ...], key: DenyKey) -> tuple[str, ...]:
    """Join two lists, in the order that keeps more of their exceptions."""
    if not any(map(is_exception, (*first, *second))):
        return tuple(dict.fromkeys((*first, *second)))
    forward, backward = appended(first, second, key), appended(second, first, key)
    return backward if len(backward) > len(forward) else forward


def _may_overlap(one: str, other: str, key: DenyKey) -> bool:
    """Whether two patterns could match one name. They cannot if they start or end with different letters."""
    return any(
        (start.startswith(other_start) or other_start.startswith(start))
        and (end.endswith(other_end) or other_end.endswith(end))
        for start, end in _edges(one, key)
        for other_start, other_end in _edges(other, key)
    )


@lru_cache(maxsize=4096)
def _edges(pattern: str, key: DenyKey) -> list[tuple[str, str]]:
    """Return the plain letters at each end of a pattern's file name, or of its server."""
    if key == "mcp":
        names = [re.sub("[-. ]", "_", pattern.removeprefix("!").partition("/")[0])]
    else:
        names = [each.rstrip("/").rpartition("/")[2] for each in readings(pattern)]
    pieces = (re.split(r"[^\w.-]", name.lower()) for name in names)
    return [(each[0], each[-1]) for each in pieces]


def _is_looser(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Whether one list may let through what another stops. Patterns are compared as text."""
    if not theirs or ours == theirs:
        return False
    is_addition = ours[: len(theirs)] == theirs
    if any(map(is_exception, ours[len(theirs) :] if is_addition else ours)):
        return True
    return not {each for each in theirs if not is_exception(each)} <= set(ours)


def readings(pattern: str) -> list[str]:
    """Return the gitignore patterns that an entry of `read` or `edit` stands for, without its `!`.

    The first is as Git reads it. The others are what a person means by `a\\b`, `*.{a,b}`, quotes or a comment.
    """
    typed = re.sub(r"(?<!\\) +$", "", pattern.removeprefix("!"))
    meant = re.sub(r"""^(["'])(.+)\1$""", r"\2", re.sub(r"(?<!\\)\s+#.*", "", typed))
    meant = re.sub(r"\\(?![ #!\[\]{}])", "/", meant)
    found = (re.sub(r"^\./", "/", each) for each in (typed, *alternatives(meant)))
    return [re.sub(r"^(\$HOME|\$\{HOME\}|%USERPROFILE%)/", "~/", each) for each in dict.fromkeys(found)]


def _listed(patterns: Sequence[str], conjunction: str) -> str:
    more = [f"{len(patterns) - _NAMED_AT_MOST} more"] if len(patterns) > _NAMED_AT_MOST else []
    return series([*map(quoted, patterns[:_NAMED_AT_MOST]), *more], conjunction)

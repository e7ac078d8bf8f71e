"""The lists that say "never"."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from lsp_server.model.globs import alternatives
from lsp_server.model.words import quoted, series

DenyKey = Literal["read", "edit", "command", "mcp"]
DENY_KEYS: tuple[DenyKey, ...] = get_args(DenyKey)

# Each line of these counts as a pattern of `deny.read`.
IGNORE_FILES = (".rooignore", ".kilocodeignore")

EVERY_COMMAND = "*"  # in `deny.command`. It also stops those that only read

_NAMED_AT_MOST = 20


class Deny(NamedTuple):
    read: tuple[str, ...] = ()  # these files may not be edited either
    edit: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    mcp: tuple[str, ...] = ()
    is_unreadable: bool = False  # it could have held anything, so it denies everything

    @classmethod
    def from_definition(cls, definition: Mapping[str, Any] | None) -> "Deny":
        given = definition or {}
        read, edit, command, mcp = (tuple(given.get(key, ())) for key in DENY_KEYS)
        return cls(read, edit, command, mcp, is_unreadable="unreadable" in given)

    def definition(self) -> dict[str, list[str]] | None:
        if self.is_unreadable:
            return {"unreadable": []}
        return {key: list(self.under(key)) for key in DENY_KEYS if self.under(key)} or None

    def under(self, key: DenyKey) -> tuple[str, ...]:
        return {"read": self.read, "edit": self.edit, "command": self.command, "mcp": self.mcp}[key]

    @property
    def denies_files(self) -> bool:
        return bool(self.read or self.edit)

    def in_words(self, key: DenyKey) -> str | None:
        """Return a list as in `never ".env*", except ".env.example"`."""
        patterns = self.under(key)
        denied = [each for each in patterns if not is_exception(each)]
        reopened = [each[1:] for each in patterns if is_exception(each)]
        if not denied:
            return None
        return f"never {_listed(denied, 'or')}" + (f", except {_listed(reopened, 'and')}" if reopened else "")

    def is_looser(self, other: "Deny", key: DenyKey) -> bool:
        """Whether one list may let through what the other's stops. Patterns are compared as text."""
        ours, theirs = self.under(key), other.under(key)
        if not theirs or ours == theirs:
            return False
        is_addition = ours[: len(theirs)] == theirs
        if any(map(is_exception, ours[len(theirs) :] if is_addition else ours)):
            return True
        return not {each for each in theirs if not is_exception(each)} <= set(ours)


UNREADABLE = Deny(is_unreadable=True)


class DenySource(NamedTuple):
    """One `deny`, and where it is written."""

    deny: Deny
    file: str
    root: str | None = None  # the project that its patterns start from. None for whichever is in use
    holder: Literal["mode", "file", "ignore file", "policy", "other workspace"] = "file"


def is_exception(pattern: str) -> bool:
    return pattern.startswith("!")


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

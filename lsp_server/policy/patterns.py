"""Matching the patterns of a `deny` list. Letter case counts for nothing, as on most desktops' disks."""

import re
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cache

from lsp_server.model.deny import is_exception

_FEW_STARS = 3  # with more, a match can take so long that it needs a time limit


class FilePatterns:
    """One list of gitignore patterns."""

    def __init__(
        self,
        patterns: Sequence[str],
        regex_of: Callable[[str], str | None],
        matches: Callable[[str, str], bool],
    ) -> None:
        self._last_first = [(each, regex) for each in reversed(patterns) if (regex := regex_of(each))]
        self._compiled = cache(re.compile)
        self._matches_in_time = matches
        self._deciding = cache(self._last_match)

    @property
    def is_empty(self) -> bool:
        return not self._last_first

    def closing(self, name: str) -> str | None:
        """Return the pattern that closes a file, or a folder with its `/`. As in Git, a closed folder closes all."""
        for part in re.finditer("[^/]+/?", name):
            pattern = self._deciding(name[: part.end()].lower().replace("\n", " "))
            if pattern and not is_exception(pattern):
                return pattern
        return None

    def _last_match(self, name: str) -> str | None:
        for pattern, regex in self._last_first:
            if has_many_stars(pattern):
                if self._matches_in_time(regex, name):
                    return pattern
            elif self._compiled(regex).search(name):
                return pattern
        return None


def has_many_stars(pattern: str) -> bool:
    return pattern.replace("**", "*").count("*") > _FEW_STARS


def closing_tool(patterns: Sequence[str], server: str | None, tool: str | None) -> str | None:
    """Return the pattern that closes an MCP tool. A server or tool that is not known could be any."""
    for pattern in reversed(patterns):
        of_server, _, of_tool = pattern.removeprefix("!").partition("/")
        fits = _fits(server, of_server), _fits(tool, of_tool or "*")
        if is_exception(pattern) and all(fits):
            return None
        if not is_exception(pattern) and False not in fits:
            return pattern
    return None


def _fits(name: str | None, pattern: str) -> bool | None:
    """None if that cannot be told. Agents put `_` for the characters that a tool's name may not hold."""
    if name is None:
        return True if pattern == "*" else None
    return fnmatchcase(re.sub(r"[-. ]", "_", name.lower()), re.sub(r"[-. ]", "_", pattern.lower()))

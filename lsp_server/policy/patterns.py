"""Matching the patterns of a `deny` list. Letter case is ignored, as on most desktops' disks."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache, cached_property

from lsp_server.model.deny import DenyKey, DenySource, is_exception, readings
from lsp_server.model.globs import has_many_stars, longest_literal
from lsp_server.policy.calls import Context, relative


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

    def denying(self, name: str) -> str | None:
        """Return the pattern that denies a file, or a folder with its `/`. As in Git, a denied folder denies all."""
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


class DeniedFiles:
    """One `deny` list of file patterns, applied to absolute paths. A folder's path ends in `/`."""

    def __init__(self, source: DenySource, key: DenyKey, context: Context) -> None:
        self.source, self._context = source, context
        pairs = [(form, entry) for entry in source.deny.under(key) for form in (entry, *self._rooted(entry))]
        self._entry_of = dict(pairs)
        self._listed = [form for form, _ in pairs]
        from_home = [form for form in self._listed if any(each.startswith("~/") for each in readings(form))]
        self._every = FilePatterns(self._listed, context.regex_of, context.matches)
        self._from_home = FilePatterns(from_home, context.regex_of, context.matches)

    @property
    def denying_patterns(self) -> list[str]:
        """The plain gitignore patterns by which the list denies anything."""
        return [each for form in self._listed if not is_exception(form) for each in readings(form)]

    def entry_for(self, path: str) -> str | None:
        """Return the entry that denies a path."""
        found = (patterns.denying(name) for patterns, name in self._views(path))
        return next((self._entry_of[form] for form in found if form), None)

    def among(self, folder: str, names: Sequence[str]) -> Iterator[str]:
        """Yield those of a folder's entries that are denied."""
        for patterns, sample in self._views(posixpath.join(folder, "_")):
            yield from (name for name in names if patterns.denying(sample[:-1] + name))

    def suspects(self, folder: str, names: list[str]) -> list[str]:
        """Return those of an allowed folder's entries that could be denied. This is much quicker than `among`."""
        in_name, in_folder = self._literals
        if in_folder.search(folder.lower()):
            return names
        return [name for name in names if in_name.search(name.lower())]

    @cached_property
    def _literals(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        """What a denied entry's name must hold or, for a pattern such as `secrets/*`, its folder's path."""
        in_name, in_folder = set(), set()
        for pattern in self.denying_patterns:
            folder, _, name = pattern.lower().removeprefix("~/").rstrip("/").rpartition("/")
            if literal := longest_literal(name):
                in_name.add(literal)
            else:
                in_folder.add(longest_literal(folder))
        return _any_of(in_name), _any_of(in_folder)

    def _rooted(self, entry: str) -> Iterator[str]:
        """Yield the patterns that name an absolute path from the project and from the home folder."""
        context, sign = self._context, "!" if is_exception(entry) else ""
        for pattern in readings(entry):
            # One name alone, such as `/tmp/`, is meant from the project's root.
            is_absolute = re.match(r"(/+[^/]+|[a-zA-Z]:)/[^/]", pattern)
            ending = "/" if pattern.endswith("/") else ""
            for path in dict.fromkeys((is_absolute and context.locate(pattern)) or ()):
                yield from (f"{sign}/{name}{ending}" for name in context.names_under(self.source.root, path))
                if in_home := relative(path, context.home):
                    yield f"{sign}~/{in_home}{ending}"

    def _views(self, path: str) -> Iterator[tuple[FilePatterns, str]]:
        """Yield each name by which a path is known, with the patterns that are tried on it."""
        names = self._context.names_under(self.source.root, path)
        yield from ((self._every, name) for name in names)
        if self.source.holder == "other workspace":
            return
        # An ignore file speaks of its project alone. Its `tmp/` does not mean the system's.
        beyond = self._from_home if names or self.source.holder == "ignore file" else self._every
        if not beyond.is_empty:
            in_home = relative(path, self._context.home)
            yield beyond, path.lstrip("/") if in_home is None else f"~/{in_home}"


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join([*map(re.escape, texts), "(?!)"]))


def entry_denying_tool(patterns: Sequence[str], server: str | None, tool: str | None) -> str | None:
    """Return the pattern that denies an MCP tool. A server or tool that is not known could be any."""
    for pattern in reversed(patterns):
        of_server, _, of_tool = pattern.removeprefix("!").partition("/")
        fits = _fits(server, of_server), _fits(tool, of_tool or "*")
        if is_exception(pattern) and all(fits):
            return None
        if not is_exception(pattern) and False not in fits:
            return pattern
    return None


def _fits(name: str | None, pattern: str) -> bool | None:
    """Whether a name matches, or None if that is unknown. Agents put `_` for a character that a name may not have."""
    if name is None:
        return True if pattern == "*" else None
    return fnmatchcase(re.sub(r"[-. ]", "_", name.lower()), re.sub(r"[-. ]", "_", pattern.lower()))

"""Looking into folders, within a limit."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import count
from typing import Literal

from lsp_server.model import globs, limits
from lsp_server.policy.calls import TooManyFiles
from lsp_server.policy.tree import Entries
from lsp_server.system import disk

_MAX_ALTERNATIVES = 1_000


def kind_of(path: str) -> Literal["file", "folder"] | None:
    if os.path.isdir(path):
        return "folder"
    return "file" if os.path.lexists(path) else None


def contents(folder: str, is_skipped: Callable[[str], bool] = lambda inner: False) -> Iterator[str]:
    """Yield the files in a folder, the nearest first, and the empty folders. No symlink is followed."""
    waiting, seen = deque([""]), count()
    while waiting:
        inner = waiting.popleft()
        entries = _entries(os.path.join(folder, inner), seen)
        if not entries:
            yield inner
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                yield inner + entry.name
            elif not is_skipped(inner + entry.name):
                waiting.append(f"{inner}{entry.name}/")


def all_entries(folder: str) -> Iterator[str]:
    """Yield all that a folder holds, each folder with a `/` and before its contents. No symlink is followed."""
    waiting, seen = [""], count()
    while waiting:
        inner = waiting.pop()
        for entry in _entries(os.path.join(folder, inner), seen):
            if entry.is_dir(follow_symlinks=False):
                waiting.append(f"{inner}{entry.name}/")
                yield waiting[-1]
            else:
                yield inner + entry.name


def lines_of(path: str) -> list[str]:
    """Return the lines of a small text file, or none if it cannot be read."""
    try:
        return disk.read(path, limits.MIB).decode("utf-8-sig", errors="replace").splitlines()
    except (OSError, ValueError):
        return []


def entries_of(folder: str) -> Entries:
    entries = Entries([], [], [])
    with suppress(OSError, ValueError), os.scandir(folder) as listing:
        for entry in listing:
            if entry.is_symlink():
                entries.links.append(entry.name)
            elif entry.is_dir():
                entries.folders.append(entry.name)
            else:
                entries.files.append(entry.name)
    return entries


def expand(folder: str, pattern: str) -> list[str]:
    """Return the paths that a shell's word stands for. `**` reaches any depth, as it does in some shells."""
    seen = count()
    found: list[str] = []
    alternatives = globs.expand_braces(re.sub(r"\{\w+\.\.\w+\}", "*", pattern), _MAX_ALTERNATIVES)
    if alternatives is None:
        raise TooManyFiles
    for alternative in alternatives:
        first, *rest = alternative.split("/")
        if re.search(r"[*?\[]", alternative):
            start, parts = (f"{first}/", rest) if first in ("", "~") else ("", [first, *rest])
            found += _matching(folder, start, parts, seen) or [alternative]
        else:
            found.append(alternative)
    return found


def _matching(folder: str, start: str, parts: list[str], seen: Iterator[int]) -> list[str]:
    """Return the paths that match. The standard `glob` has no limit, and no POSIX classes."""

    def full(path: str) -> str:
        return os.path.join(folder, os.path.expanduser(path))

    def inside(path: str, part: str) -> list[os.DirEntry[str]]:
        wildcard = re.sub(r"\[[^]]*\[:\w+:][^]]*]", "?", part.replace("[^", "[!"))
        shown = (each for each in _entries(full(path), seen) if part[0] == "." or each.name[0] != ".")
        return [each for each in shown if fnmatchcase(each.name, wildcard)]

    paths = [start]  # each is empty, or ends in a slash
    for part in parts:
        if part == "**":
            for path in paths:  # which grows
                paths += [
                    f"{path}{each.name}/" for each in inside(path, "*") if each.is_dir(follow_symlinks=False)
                ]
        elif re.search(r"[*?\[]", part):
            paths = [f"{path}{each.name}/" for path in paths for each in inside(path, part)]
        elif part:
            paths = [f"{path}{part}/" for path in paths]
    if parts[-1] == "**":
        paths = [f"{path}{each.name}/" for path in paths for each in inside(path, "*")]
    exists = os.path.lexists if parts[-1] else os.path.isdir
    return [path[:-1] for path in paths if exists(full(path[:-1]))]


def _entries(folder: str, seen: Iterator[int]) -> list[os.DirEntry[str]]:
    """List a folder. One that cannot be listed counts as empty, since the agent cannot list it either."""
    entries = []
    try:
        with os.scandir(folder) as listing:
            for entry in listing:
                if next(seen) >= limits.FOLDER_ENTRIES:
                    raise TooManyFiles
                entries.append(entry)
    except (OSError, ValueError):
        return []
    return sorted(entries, key=lambda entry: entry.name)

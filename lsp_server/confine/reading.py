"""Keeping a confined command from the files of `deny.read`.

Landlock's rules only grant, and a rule on a folder holds for all below it. So a folder that holds a denied file is
granted entry by entry. What is made there later has no rule, and the supervisor opens that for the command.
"""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from lsp_server.model import limits
from lsp_server.policy.calls import TooManyFiles
from lsp_server.policy.confinement.barriers import Barriers, Search
from lsp_server.policy.tree import above
from lsp_server.system import walking


class Reading:
    def __init__(self, barriers: Barriers, is_waived: Callable[[str], bool]) -> None:
        self._barriers, self._is_waived = barriers, is_waived
        self._denied: set[str] = set()
        self._mixed: set[str] = set()  # the folders that hold a denied file
        self._inodes: dict[str, int] = {}  # of their other entries

    def find_denied(self, searches: Iterable[Search], copies: Iterable[str]) -> None:
        """Look through some folders. `copies` may hold the content of what is found. May raise TooManyFiles."""
        found = {path.rstrip("/") for path in self._walk(searches)}
        if found:
            # The kernel judges a file by where it really is.
            self._denied = {*found, *map(os.path.realpath, found), *copies}
            self._mixed = above(self._denied)

    @property
    def has_denied(self) -> bool:
        return bool(self._denied)

    def is_mixed(self, folder: str) -> bool:
        return folder in self._mixed

    def grants(self) -> list[str] | None:
        """Return the fewest files and folders that hold all else on the disk. None if nothing is denied."""
        for folder in self._mixed:
            if self._is_in_denied(folder) or os.path.realpath(folder) != folder:
                continue
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if not (entry.is_symlink() or entry.path in self._mixed or entry.path in self._denied):
                        with suppress(OSError):
                            self._inodes[entry.path] = entry.stat().st_ino
        return list(self._inodes) if self._denied else None

    def is_granted(self, path: str) -> bool:
        """Whether one of Landlock's rules covers a real path."""
        while (folder := os.path.dirname(path)) not in self._mixed and folder != path:
            path = folder
        with suppress(OSError):
            return self._inodes.get(path) == os.lstat(path).st_ino
        return False

    def is_denied(self, path: str) -> bool:
        return self._is_in_denied(path) or (self._barriers.hides(path) and not self._is_waived(path))

    def _is_in_denied(self, path: str) -> bool:
        return path in self._denied or not self._denied.isdisjoint(above([path]))

    def _walk(self, searches: Iterable[Search]) -> Iterator[str]:
        waiting, seen, room = list(searches), set(), limits.CONFINED_ENTRIES
        while waiting:
            folder, depth = search = waiting.pop()
            if search in seen or folder.endswith("/.git/objects") or self._is_waived(f"{folder}/"):
                continue
            seen.add(search)
            entries = walking.entries_of(folder)
            if (room := room - sum(map(len, entries))) < 0:
                raise TooManyFiles
            denied = {
                each for each in self._barriers.unreadable_in(folder, entries) if not self._is_waived(each)
            }
            yield from denied
            if depth != 1:
                inner = (os.path.join(folder, name) for name in entries.folders)
                waiting += [Search(each, depth and depth - 1) for each in inner if f"{each}/" not in denied]


def is_loading_variables(path: str, thread: int) -> bool:
    """Whether an interpreter opens a `.env` file that it was not given. Vite and others fail if they cannot."""
    if not re.fullmatch(r"\.env(\..+)?", os.path.basename(path)):
        return False
    with open(f"/proc/{thread}/cmdline", "rb") as arguments:
        program = os.path.basename(os.readlink(f"/proc/{thread}/exe"))
        return bool(re.match("bun|deno|node|php|python|ruby", program)) and b".env" not in arguments.read()

"""The denied and protected files, which a confined command must be kept from."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from lsp_server.model.deny import DenyKey, DenySource
from lsp_server.model.modes import Mode
from lsp_server.policy.calls import Context
from lsp_server.policy.deny_rules import own_source
from lsp_server.policy.patterns import DeniedFiles
from lsp_server.policy.protected import is_protected, may_be_protected
from lsp_server.policy.tree import Entries

_KEYS: tuple[DenyKey, ...] = ("read", "edit")


class Search(NamedTuple):
    folder: str
    depth: int | None  # None for any


class Barriers:
    def __init__(self, modes: Sequence[Mode], context: Context) -> None:
        self._context = context
        self.sources: list[DenySource] = [
            *context.deny_sources,
            *(each for mode in modes for each in own_source(mode)),
        ]
        self._lists = {
            key: [DeniedFiles(source, key, context) for source in self.sources if source.deny.under(key)]
            for key in _KEYS
        }
        self._is_in_protected = cache(lambda folder: is_protected(f"{folder}/_", context))
        self._own = {*context.own_paths, *context.agents_paths}

    def searches(self) -> set[Search]:
        """Return where to look for unreadable files outside the project. A pattern must say, or else it is home."""
        patterns = [each for denied in self._lists["read"] for each in denied.denying_patterns]
        found = {Search(self._context.home, 1)} if patterns else set()
        for pattern in patterns:
            *folders, _ = parts = pattern.strip("/").split("/")
            fixed = next(
                (at for at, part in enumerate(folders) if re.search(r"[*?\[\\]", part)), len(folders)
            )
            if fixed:
                start = [self._context.home, *parts[1:fixed]] if parts[0] == "~" else ["/", *parts[:fixed]]
                depth = None if "**" in parts[fixed:-1] else len(parts) - fixed
                found.add(Search(posixpath.join(*start), depth))
        return found

    def unreadable_in(self, folder: str, entries: Entries) -> Iterator[str]:
        """Yield a folder's entries that a `deny.read` list covers. A folder's path ends in `/`."""
        for denied in self._lists["read"]:
            files, links, folders = (
                denied.suspects(folder, each) for each in (entries.files, entries.links, entries.folders)
            )
            names = [*files, *links, *(f"{name}/" for name in folders + links)]  # a link may lead to either
            yield from (posixpath.join(folder, name) for name in denied.among(folder, names))

    def hides(self, path: str) -> bool:
        return any(each.entry_for(path) for each in self._lists["read"])

    def bars(self, path: str) -> bool:
        """Whether a path, which need not exist, is denied or protected."""
        folder, name = posixpath.split(whole := path.rstrip("/"))
        if whole in self._own:
            return True
        if (self._is_in_protected(folder) or may_be_protected(name)) and is_protected(whole, self._context):
            return True
        return any(each.entry_for(path) for key in _KEYS for each in self._lists[key])

    def bars_place(self, path: str) -> bool:
        """Whether an entry that starts at the home folder, or at the top of the disk, denies a path."""
        entries = (each.entry_for(path) for key in _KEYS for each in self._lists[key])
        return any(entry and entry.startswith(("~", "/")) for entry in entries)

    def bars_programs(self, path: str) -> bool:
        """Whether a path is barred even in a tool's own folder: by `deny.edit`, or by the system's policy."""
        of_policy = (each for each in self._lists["read"] if each.source.holder == "policy")
        return path.rstrip("/") in self._own or any(
            each.entry_for(path) for each in (*self._lists["edit"], *of_policy)
        )

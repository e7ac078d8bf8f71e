"""The existing files and folders that a confined command must be kept from."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lsp_server.model.deny import DenyKey, DenySource
from lsp_server.model.modes import Mode
from lsp_server.policy.calls import Context
from lsp_server.policy.deny_rules import own_source
from lsp_server.policy.patterns import DeniedFiles
from lsp_server.policy.protected import is_protected, may_be_protected
from lsp_server.policy.tree import Tree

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

    def searches(self) -> set[Search]:
        """Return where to look outside the project. The whole disk cannot be searched, so a pattern must say."""
        patterns = [each for key in _KEYS for denied in self._lists[key] for each in denied.denying_patterns]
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

    def unreadable(self, tree: Tree) -> set[str]:
        return self._with_targets(self._denied("read", tree))

    def unwritable(self, tree: Tree) -> set[str]:
        """Return what may be read, but not changed."""
        named = (
            f"{folder}/{name}"
            for folder, entries in tree.items()
            for names in entries
            for name in names
            if may_be_protected(name)
        )
        protected = (path for path in named if is_protected(path, self._context))
        found = self._with_targets([*protected, *self._denied("edit", tree)])
        return found | {*self._context.own_paths, *self._context.agents_paths}

    def bars(self, folder: str) -> bool:
        """Whether a folder, which need not exist, is denied or protected, or lies in one that is."""
        is_denied = any(each.entry_for(f"{folder}/") for key in _KEYS for each in self._lists[key])
        return is_denied or is_protected(folder, self._context)

    def _denied(self, key: DenyKey, tree: Tree) -> Iterator[str]:
        for denied in self._lists[key]:
            for folder, entries in tree.items():
                # A link may lead to either.
                names = [
                    *entries.files,
                    *entries.links,
                    *(f"{name}/" for name in entries.folders + entries.links),
                ]
                yield from (posixpath.join(folder, name.rstrip("/")) for name in denied.among(folder, names))

    def _with_targets(self, paths: Iterable[str]) -> set[str]:
        """Add where each path leads, since the kernel judges a file by where it really is."""
        return {form for path in paths for form in self._context.locate(path) or [path]}

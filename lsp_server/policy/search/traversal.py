"""Walking a folder as a program would, to find the denied files that it would open."""

import posixpath
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsp_server.model.deny import DenySource
from lsp_server.policy.calls import Context
from lsp_server.policy.patterns import DeniedFiles
from lsp_server.policy.search.ignore_files import Ignores
from lsp_server.policy.shell import Scan, Visited
from lsp_server.policy.tree import GENERATED, Entries

_OWN_ENTRIES, _MORE_ENTRIES = 200_000, 20_000  # that are looked at outside generated folders, and then inside
_FOLDER_COST = 10  # listing a folder takes about as long as so many entries


class Hit(NamedTuple):
    """A denied file that would be opened, or the denied folder that holds one."""

    entry: Visited
    real: str
    source: DenySource
    pattern: str


class _Folder(NamedTuple):
    entry: Visited
    real: str
    ignores: Ignores
    denied: Hit | None = None  # the denied folder that it is, or is in
    is_generated: bool = False


class Traversal:
    """One scan of one folder, the nearest entries first."""

    def __init__(
        self, scan: Scan, start: str, real: str, lists: Sequence[DeniedFiles], context: Context
    ) -> None:
        self._scan, self._lists, self._context = scan, lists, context
        self._tracked = _tree_of(real, context.tracked(real)) if scan.only_tracked else None
        self._work = 0
        self._start = Visited(start, is_folder=True, depth=0)
        ignores = Ignores.above(real, scan.ignore_files, context)
        if len(scan.starts) > 1:
            ignores = ignores.without_paths()
        self._own = deque([_Folder(self._start, real, ignores, self._hit_at(self._start, real))])
        self._generated = deque[_Folder]()
        self._entered = {real}  # a symlink may lead to one again
        self._found: dict[Hit, None] = {}

    def hits(self) -> list[Hit]:
        while self._own and self._work < _OWN_ENTRIES:
            self._visit(self._own.popleft())
        self._work = 0
        while (self._own or self._generated) and self._work < _MORE_ENTRIES:
            self._visit((self._own or self._generated).popleft())
        unseen = (folder.denied for folder in self._own if folder.denied)
        return list(dict.fromkeys([*self._found, *unseen]))

    def _visit(self, folder: _Folder) -> None:
        scan, context = self._scan, self._context
        if folder.denied in self._found or folder.entry.depth == scan.max_depth:
            return
        entries = context.disk.entries(folder.real) if self._tracked is None else self._tracked[folder.real]
        self._work += _FOLDER_COST + sum(map(len, entries))
        if scan.ignore_files:
            names = [*entries.files, *entries.folders]
            folder = folder._replace(ignores=folder.ignores.entering(folder.real, names, context))
        suspects = self._suspects(folder, entries)
        for name in sorted(suspects.intersection(entries.files)):
            self._open(folder, name, posixpath.join(folder.real, name))
        for name in entries.folders:
            self._enter(folder, name, posixpath.join(folder.real, name), is_suspect=name in suspects)
        for name, target in self._followed(folder, entries.links):
            if context.disk.kind_of(target) == "folder":
                self._enter(folder, name, target, is_suspect=True)
            else:
                self._open(folder, name, target)

    def _suspects(self, folder: _Folder, entries: Entries) -> set[str]:
        names = entries.files + entries.folders
        if folder.denied:
            return set(names)
        return {name for denied in self._lists for name in denied.suspects(folder.real, names)}

    def _followed(self, folder: _Folder, links: list[str]) -> Iterator[tuple[str, str]]:
        if self._scan.follows_links:
            for name in links:
                self._work += _FOLDER_COST
                if location := self._context.locate(posixpath.join(folder.real, name)):
                    yield name, location.real

    def _open(self, folder: _Folder, name: str, real: str) -> None:
        if folder.denied in self._found or not (entry := self._taken(folder, name, is_folder=False)):
            return
        hit = folder.denied or self._hit_at(entry, real, posixpath.join(folder.real, name))
        if hit and self._has_counterpart(entry):
            self._found[hit] = None

    def _enter(self, parent: _Folder, name: str, real: str, *, is_suspect: bool) -> None:
        if real in self._entered or not (entry := self._taken(parent, name, is_folder=True)):
            return
        self._entered.add(real)
        denied = parent.denied
        if is_suspect and not denied:
            denied = self._hit_at(entry, real, posixpath.join(parent.real, name))
        is_generated = parent.is_generated or name in GENERATED
        waiting = self._generated if is_generated and not denied else self._own
        waiting.append(_Folder(entry, real, parent.ignores, denied, is_generated))

    def _taken(self, folder: _Folder, name: str, *, is_folder: bool) -> Visited | None:
        scan = self._scan
        entry = Visited(posixpath.join(folder.entry.path, name), is_folder, folder.entry.depth + 1)
        choice = scan.by_options(entry)
        if choice is None:
            choice = folder.ignores.choice(posixpath.join(folder.real, name), is_folder=is_folder)
            if choice is not False and (by_type := scan.by_type(entry)) is not None:
                choice = by_type
        if choice is None:
            choice = not (scan.skips_hidden and name.startswith("."))
        return entry if choice else None

    def _hit_at(self, entry: Visited, real: str, *other_names: str) -> Hit | None:
        self._work += _FOLDER_COST
        for denied in self._lists:
            for path in dict.fromkeys((real, *other_names)):
                if pattern := denied.entry_for(posixpath.join(path, "") if entry.is_folder else path):
                    return Hit(entry, real, denied.source, pattern)
        return None

    def _has_counterpart(self, entry: Visited) -> bool:
        if self._scan.counterpart is None:
            return True
        inner = entry.path.removeprefix(self._start.path).lstrip("/")
        location = self._context.locate(posixpath.join(self._scan.counterpart, inner))
        return location is None or self._context.disk.kind_of(location.real) is not None


def _tree_of(top: str, paths: Sequence[str]) -> dict[str, Entries]:
    tree = defaultdict[str, Entries](lambda: Entries([], [], []))
    for path in paths:
        folder, _, name = f"{top}/{path}".rpartition("/")
        is_new = folder not in tree
        tree[folder].files.append(name)
        while is_new and folder != top:
            folder, _, name = folder.rpartition("/")
            is_new = folder not in tree
            tree[folder].folders.append(name)
    return tree

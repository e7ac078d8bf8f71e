"""The workspace that a folder belongs to, and the workspaces that it inherits from."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from lsp_server import store
from lsp_server.model.modes import PROJECT_FILES
from lsp_server.store.database import Database
from lsp_server.system import checkouts
from lsp_server.system.checkouts import is_checkout, upward
from lsp_server.system.paths import is_within, native, temporary_folders

# How far a folder is searched for projects that have never been opened.
_DEPTH_SEARCHED = 3
_FOLDERS_SEARCHED = 300
_NOT_SEARCHED = frozenset({"build", "dist", "node_modules", "target", "vendor", "venv", "__pycache__"})


class Root(NamedTuple):
    path: str
    is_worktree: bool  # of a checkout that belongs to the next in its lineage


Lineage = tuple[Root, ...]  # a workspace, its parent, and so on


def find_root(folder: str) -> str:
    """Return the nearest folder upward with a project modes file or a repository; failing that, `folder`."""
    start = os.path.realpath(native(folder))
    return next(filter(is_root, upward(start)), start)


def is_root(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in PROJECT_FILES) or is_checkout(folder)


def nested_projects(top: str) -> Iterator[str]:
    """Yield the roots that lie a few folders below one. The walk is short, since a hook waits for it."""
    folders = [(top, 0)]
    for folder, depth in folders:  # which grows
        if depth and is_root(folder):
            yield folder
        if depth < _DEPTH_SEARCHED:
            inner = _subfolders(folder)[: _FOLDERS_SEARCHED - len(folders)]
            folders += [(path, depth + 1) for path in inner]


def _subfolders(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        own = (each for each in entries if not each.name.startswith(".") and each.name not in _NOT_SEARCHED)
        return [each.path for each in own if each.is_dir(follow_symlinks=False)]
    return []


class Roots:
    """Finds roots on the disk and, where that no longer tells, in the store. It serves one moment."""

    def __init__(self, database: Database, home: str) -> None:
        self._database = database
        self._home = home

    @cached_property
    def with_limits(self) -> set[str]:
        return store.workspaces.with_limits(self._database)

    def of_folder(self, folder: str) -> str:
        """Return the root for an agent or an editor that starts in a folder."""
        root = find_root(folder)
        folders = upward(os.path.realpath(native(folder)))
        return next(each for each in folders if each == root or each in self.with_limits)

    def holding(self, path: str) -> str | None:
        """Return the root of the project that a real path is part of, if any."""
        for folder in upward(os.path.normpath(path)):
            if is_within(self._home, folder) or folder in temporary_folders():
                break  # what is set for these does not reach every folder below them
            if is_root(folder) or (folder in self.with_limits and os.path.isdir(folder)):
                return folder
        return None

    def lineage_of(self, root: str) -> Lineage:
        """Return a root and its ancestors. A worktree's parent is its main checkout, any other's the root around it."""
        lineage: list[Root] = []
        current: str | None = root
        while current and all(current != each.path for each in lineage):
            main = self.main_checkout(current)
            lineage.append(Root(current, is_worktree=main is not None))
            if main is None:
                current = self._bare_folder(current) or self._around(current)
            elif os.path.isdir(main):
                current = find_root(main)  # a submodule is part of the project around it
            else:
                current = main
        return tuple(lineage)

    def main_checkout(self, worktree: str) -> str | None:
        """Return a linked worktree's main checkout. In a bare repository, that is the first which was opened."""
        if main := checkouts.main_checkout(worktree):
            return main
        repository = checkouts.common_folder(worktree)
        if repository is None:
            return None
        known = store.workspaces.checkouts_of(self._database, repository)
        # If the repository has moved, its last known place still gives the limits that it had.
        if os.path.exists(checkouts.git_folder(worktree) or ""):
            known = [root for root in known if checkouts.repository_of(root) == repository]
        return known[0] if known and known[0] != worktree else None

    def in_main_checkout(self, path: str) -> str | None:
        """If a path is in a linked worktree, return the same file in the main checkout."""
        worktree = checkouts.checkout_holding(os.path.normpath(path))
        main = worktree and self.main_checkout(worktree)
        return os.path.normpath(os.path.join(main, os.path.relpath(path, worktree))) if main else None

    def _bare_folder(self, worktree: str) -> str | None:
        """Return a bare repository's own folder, if a mode was picked in it."""
        repository = checkouts.common_folder(worktree)
        return repository if repository and repository in self.with_limits else None

    def _around(self, root: str) -> str | None:
        for folder in upward(os.path.dirname(root)):
            if is_within(self._home, folder):
                return None  # a home folder that is kept in Git is no parent of every project
            if is_root(folder) or (folder in self.with_limits and self._is_in_project(folder)):
                return folder
        return None

    def _is_in_project(self, folder: str) -> bool:
        """Whether a folder is inside a checkout. One that only holds projects is not their parent."""
        checkout = checkouts.checkout_holding(folder)
        return checkout is not None and not is_within(self._home, checkout)

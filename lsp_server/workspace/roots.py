"""The workspace that a folder belongs to, and the workspaces that it inherits from."""

import os
from typing import NamedTuple

from lsp_server.model.modes import PROJECT_FILES
from lsp_server.system.checkouts import is_checkout, main_checkout, upward
from lsp_server.system.paths import is_within, native


class Root(NamedTuple):
    path: str
    is_worktree: bool  # of the next in its lineage


Lineage = tuple[Root, ...]  # a workspace, its parent, and so on


def find_root(folder: str) -> str:
    """Return the nearest folder upward with a project modes file or a repository; failing that, `folder`."""
    start = os.path.realpath(native(folder))
    return next(filter(is_root, upward(start)), start)


def is_root(folder: str) -> bool:
    return any(os.path.lexists(os.path.join(folder, name)) for name in PROJECT_FILES) or is_checkout(folder)


def lineage_of(root: str, home: str) -> Lineage:
    """A linked worktree's parent is its main checkout. Any other workspace's is the one around it."""
    lineage: list[Root] = []
    current: str | None = root
    while current and all(current != each.path for each in lineage):
        main = main_checkout(current)
        lineage.append(Root(current, is_worktree=main is not None))
        current = main or _around(current, home)
    return tuple(lineage)


def _around(root: str, home: str) -> str | None:
    for folder in upward(os.path.dirname(root)):
        if is_within(home, folder):
            return None  # a home folder that is kept in Git is no parent of every project
        if is_root(folder):
            return folder
    return None

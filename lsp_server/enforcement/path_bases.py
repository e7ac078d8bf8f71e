"""Which root a path is judged from, when a project has worktrees and nested workspaces."""

import os
from functools import cache

from lsp_server.catalog.roots import Lineage, Roots
from lsp_server.model.modes import Mode
from lsp_server.model.sessions import Session
from lsp_server.system import checkouts
from lsp_server.system.paths import below, is_within, with_slashes


class Bases:
    """The roots for one session's decision."""

    def __init__(self, lineage: Lineage, session: Session, roots: Roots) -> None:
        self._roots = [root.path for root in lineage]
        self._session = session
        self._checkout_holding = cache(checkouts.checkout_holding)
        self._main_checkout = cache(roots.main_checkout)

    def in_project(self, path: str, mode: Mode) -> str | None:
        """Return a real path as a mode's pattern sees it: from the root of the checkout that holds it."""
        if run := self._session.run:  # it may touch only its own copy
            return below(path, run.folder)
        here = self._roots[0]
        anchor = self._session.picked_in or here
        if mode.source == "project" and mode.path:
            anchor = os.path.dirname(mode.path)
        if not (self._session.inherited_from or is_within(path, here) or self._counterpart(path, here)):
            return None  # a mode that was picked here does not reach into the parent
        if counterpart := self._counterpart(path, anchor):
            return below(counterpart, anchor)
        # A repository that is nested in the project counts from its own root, for the agents that start in it.
        own = self._checkout_holding(here)
        if own and is_within(path, own) and not is_within(anchor, own):
            return below(path, own)
        return below(path, anchor)

    def root_holding(self, path: str) -> str | None:
        """Return the worktree, or else the nearest of our roots, that holds a path."""
        if (run := self._session.run) and is_within(path, run.folder):
            return with_slashes(run.folder)
        nearest = next((root for root in self._roots if is_within(path, root)), None)
        checkout = self._checkout_holding(os.path.normpath(path))
        is_nearer = checkout and not (nearest and is_within(nearest, checkout))
        if checkout and is_nearer and checkouts.common_folder(checkout):
            return with_slashes(checkout)
        return nearest and with_slashes(nearest)

    def names_under(self, root: str | None, path: str) -> list[str]:
        """Return a path as seen from a root, or from each of ours. In a worktree, its copy of the root counts."""
        roots = [os.path.normpath(root)] if root else self._roots
        if (run := self._session.run) and is_within(path, run.folder):
            moved = (os.path.join(run.folder, os.path.relpath(each, self._roots[0])) for each in roots)
            names = [below(path, base) for base in (run.folder, *map(os.path.normpath, moved))]
        else:
            names = [below(self._counterpart(path, each) or path, each) for each in roots]
        return [name for name in dict.fromkeys(names) if name is not None]

    def _counterpart(self, path: str, root: str) -> str | None:
        """If `path` is in a linked worktree of `root`'s checkout, return the same file in that checkout."""
        worktree = self._checkout_holding(os.path.normpath(os.path.dirname(path)))
        main = worktree and self._main_checkout(worktree)
        if not (worktree and main):
            return None
        # A main checkout that was moved away is known only by its last place.
        if main != root and self._checkout_holding(main) != self._checkout_holding(root):
            return None
        return f"{with_slashes(main)}/{below(path, worktree)}"

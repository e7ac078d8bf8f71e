"""Limits belong to the files: finding the other workspaces that a call reaches, and what each of them forbids."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server.model.deny import DenySource
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.modes import Mode
from lsp_server.model.sessions import Session, is_made_by_us
from lsp_server.policy.case import Case
from lsp_server.policy.denying import own_source
from lsp_server.policy.footprint import Footprint, footprint
from lsp_server.policy.sweeping import GENERATED
from lsp_server.system.paths import is_within
from lsp_server.workspace.roots import is_root
from lsp_server.workspace.workspace import Workspace

# How far a folder is searched for projects that have never been opened.
_DEPTH_SEARCHED = 3
_FOLDERS_SEARCHED = 300


class Visited(NamedTuple):
    workspace: Workspace
    session: Session  # the one that its editor shows
    limits: tuple[Mode, ...]  # those of its modes that the visitor is not under already
    is_worked_in: bool

    def deny_sources(self) -> Iterator[DenySource]:
        """Yield its lists. Those on commands hold only for a command that runs there."""
        of_project = (source for source in self.workspace.state().deny_sources if source.root)
        for source in (*of_project, *(each for mode in self.limits for each in own_source(mode))):
            deny = source.deny._replace(mcp=(), command=source.deny.command if self.is_worked_in else ())
            yield DenySource(deny, source.file, source.root or self.workspace.root, "other workspace")


def reached_by(workspace: Workspace, session: Session, cases: Sequence[Case]) -> list[Visited]:
    """Return the other workspaces whose files the parts of a call could touch."""
    total = Footprint(set(), set(), set())
    for case in cases:
        for paths, more in zip(total, footprint(case), strict=True):
            paths.update(more)
    return reached(workspace, session, total)


def reached(workspace: Workspace, session: Session, footprint: Footprint) -> list[Visited]:
    roots = workspace.roots()
    worked_in = {roots.holding(os.path.normpath(folder)) for folder in footprint.worked_in}
    found = worked_in | {
        roots.holding(os.path.normpath(path)) for path in footprint.named | footprint.searched
    }
    for folder in footprint.searched:
        found.update(root for root in roots.with_limits if is_within(root, folder) and os.path.isdir(root))
        found.update(_projects_in(os.path.normpath(folder)))
    others = (root for root in found if root and root != workspace.root)
    return [
        _visited(workspace, session, workspace.open_root(root), is_worked_in=root in worked_in)
        for root in sorted(others)
        if not (session.run and is_within(root, session.run.worktree))  # its copy of the files does not count
    ]


def deny_sources(workspace: Workspace, others: list[Visited]) -> tuple[DenySource, ...]:
    """Return a workspace's lists for every mode, followed by those of others."""
    own = workspace.state().deny_sources
    known = {(source.file, source.deny.read, source.deny.edit) for source in own}
    theirs = (source for other in others for source in other.deny_sources())
    return *own, *dict.fromkeys(
        each for each in theirs if (each.file, each.deny.read, each.deny.edit) not in known
    )


def _visited(workspace: Workspace, session: Session, other: Workspace, *, is_worked_in: bool) -> Visited:
    state, name = other.state(), session.name
    is_related = other.lineage[-1] == workspace.lineage[-1]
    if session.run or is_made_by_us(name) or not (name and (is_related or state.session(name))):
        name = DEFAULT_SESSION
    theirs = state.session(name) or state.in_force(state.new_session(name))
    origin = theirs.picked_in or other.root
    follows_us = other.descends_from(workspace.root) and workspace.descends_from(origin)
    is_our_mode = (origin, name) == (session.picked_in or workspace.root, session.name)
    limits = theirs.deciders
    if follows_us or is_our_mode:
        limits = tuple(mode for mode in limits if state.catalog.is_own(mode) and mode not in session.deciders)
    return Visited(other, theirs, limits, is_worked_in)


def _projects_in(top: str) -> Iterator[str]:
    folders = [(top, 0)]
    for folder, depth in folders:  # which grows
        if depth and is_root(folder):
            yield folder
        if depth < _DEPTH_SEARCHED:
            inner = _subfolders(folder)[: _FOLDERS_SEARCHED - len(folders)]
            folders += [(path, depth + 1) for path in inner]


def _subfolders(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        own = (each for each in entries if not each.name.startswith(".") and each.name not in GENERATED)
        return [each.path for each in own if each.is_dir(follow_symlinks=False)]
    return []

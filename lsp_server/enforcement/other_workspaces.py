"""Limits belong to the files: finding the other workspaces that a call reaches, and what each of them forbids."""

import os
import posixpath
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property, partial
from typing import NamedTuple

from lsp_server.catalog.roots import nested_projects
from lsp_server.enforcement.context import context_of
from lsp_server.enforcement.request import Request
from lsp_server.model.builtins import ALWAYS_ASKS
from lsp_server.model.deny import Deny, DenySource
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session, is_made_by_us
from lsp_server.model.words import one_line
from lsp_server.policy.calls import Decision, TooManyFiles, change_of
from lsp_server.policy.case import Case
from lsp_server.policy.decide import decide_under, parts_of
from lsp_server.policy.deny_rules import own_source
from lsp_server.policy.footprint import changed_paths, footprint
from lsp_server.system import checkouts
from lsp_server.system.paths import is_within
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

# Stands for a list that cannot be read. A denial quotes it.
_EVERY_FILE = Deny(read=("* # until the error in that list is fixed",))


class Visited(NamedTuple):
    state: State
    session: Session  # the one that its editor shows
    limits: tuple[Mode, ...]  # those of its modes that the visitor is not under already
    is_worked_in: bool

    def deny_sources(self) -> Iterator[DenySource]:
        """Yield its lists. Those on commands hold only for a command that runs there."""
        of_project = (source for source in self.state.deny_sources if source.root)
        for source in (*of_project, *(each for mode in self.limits for each in own_source(mode))):
            deny = self._for_visitors(source.deny).with_ask(self._for_visitors(source.deny.asked))
            if deny.is_unreadable:
                deny = _EVERY_FILE
            yield DenySource(deny, source.file, source.root or self.state.root, "other workspace")

    def _for_visitors(self, lists: Deny) -> Deny:
        return lists._replace(mcp=(), command=lists.command if self.is_worked_in else ())


class Reach:
    """The other workspaces whose files a call could touch. It may also go through all of `searched`."""

    def __init__(self, request: Request, searched: Iterable[str] = ()) -> None:
        self._request = request
        session, context = request.session, request.context
        self._cases = [Case.of(session.mode, part, context) for part in parts_of(request.call, context)]
        self._footprint = footprint(self._cases)
        self._footprint.searched.update(searched)
        self._others = list(self._find())

    @property
    def deny_sources(self) -> tuple[DenySource, ...]:
        """The workspace's own lists for every mode, followed by those of the others."""
        own = self._request.state.deny_sources
        known = set(map(_about_files, own))
        theirs = dict.fromkeys(source for other in self._others for source in other.deny_sources())
        return *own, *(each for each in theirs if _about_files(each) not in known)

    def objection(self) -> Decision | None:
        """Return a mandatory ask, if the call changes files that are not the agent's to change."""
        ask = partial(Decision, "ask", mode=self._request.session.mode.slug, mandatory=True)
        for other in self._others:
            if other.limits and (denial := self._denial_in(other)):
                reason = f"This reaches {one_line(other.state.root)}, which has a mode of its own. {denial}"
                return ask("other-workspace", reason, visited=other.state.root)
        for home, top in self._other_checkouts():
            reason = f"The agent began in the worktree {one_line(home)}, and this changes {one_line(top)}."
            if not self._request.is_remembered(objection := ask("other-checkout", reason, visited=top)):
                return objection
        return None

    def _find(self) -> Iterator[Visited]:
        request, (named, searched, worked_in) = self._request, self._footprint
        run, worked = request.session.run, self._roots_of(worked_in, searched=())
        found = worked | self._roots_of(named, searched)
        for other in self._opened(found - {request.state.root}):
            if not (run and is_within(other.root, run.worktree)):  # a run's copy of the files sets no limit
                yield _visited(request, other, is_worked_in=other.root in worked)
        if any(checkouts.common_folder(checkouts.checkout_holding(root) or root) for root in found):
            for other in self._opened(self._nested_in_main_checkout() - found):
                yield Visited(other.state(), request.session, limits=(), is_worked_in=False)

    def _nested_in_main_checkout(self) -> set[str]:
        """Return the nested projects of which the call reaches a worktree's copy. Their lists hold there too."""
        state = self._request.state
        named = set(filter(None, map(state.roots.in_main_checkout, self._footprint.named)))
        searched = set(filter(None, map(state.roots.in_main_checkout, self._footprint.searched)))
        return self._roots_of(named, searched) - {root.path for root in state.lineage}

    def _opened(self, roots: set[str]) -> Iterator[Workspace]:
        for root in sorted(roots):
            try:
                yield self._request.asker.workspace.open_root(root)
            except Refusal:
                if os.path.isdir(root):  # or else it has just been removed
                    raise

    def _roots_of(self, named: Collection[str], searched: Collection[str]) -> set[str]:
        roots = self._request.state.roots
        found = set(filter(None, map(roots.holding, (*named, *searched))))
        for folder in searched:
            found.update(
                root for root in roots.with_limits if is_within(root, folder) and os.path.isdir(root)
            )
            found.update(nested_projects(os.path.normpath(folder)))
        return found

    @cached_property
    def _changed(self) -> list[str]:
        try:
            return sorted(changed_paths(self._cases))
        except TooManyFiles:
            return [f"{path}/*" for path in sorted(self._footprint.named)]

    def _denial_in(self, other: Visited) -> str | None:
        """Return why another workspace's mode forbids what the call does there."""
        holder_of = cache(other.state.roots.holding)
        inside = (path for path in self._changed if holder_of(posixpath.dirname(path)) == other.state.root)
        calls = [change_of(path, other.limits) for path in inside if not os.path.isdir(path)]
        if other.is_worked_in and (start := self._request.context.locate(".")):
            calls += [case.call._replace(folder=start.real) for case in self._cases if case.script]
        context_in = cache(partial(context_of, other.state, other.session))
        decisions = (decide_under(other.limits, call, context_in(call.folder)) for call in calls)
        always_asks = any(mode.slug == ALWAYS_ASKS for mode in other.limits)
        objections = ("deny", "ask") if always_asks else ("deny",)
        return next((each.reason for each in decisions if each.decision in objections), None)

    def _other_checkouts(self) -> Iterator[tuple[str, str]]:
        """Yield the worktree in which the agent began, with each other checkout of it that the call changes."""
        request = self._request
        home = checkouts.checkout_holding(request.asker.began_in or request.state.root)
        if home is None or request.session.run or not checkouts.common_folder(home):
            return
        places = {*map(posixpath.dirname, self._changed), *self._footprint.worked_in}
        for top in sorted(
            filter(None, {checkouts.checkout_holding(os.path.normpath(each)) for each in places})
        ):
            if top != home and checkouts.repository_of(top) == checkouts.repository_of(home):
                yield home, top


def _about_files(source: DenySource) -> object:
    return source.file, *((lists.read, lists.edit) for lists in (source.deny, source.deny.asked))


def _visited(request: Request, other: Workspace, *, is_worked_in: bool) -> Visited:
    workspace, session = request.asker.workspace, request.session
    state, name = other.state(), session.name
    is_related = other.lineage[-1] == workspace.lineage[-1]
    if session.run or is_made_by_us(name) or not (name and (is_related or state.session(name))):
        name = DEFAULT_SESSION
    theirs = state.session_or_new(name)
    origin = theirs.picked_in or other.root
    follows_us = other.descends_from(workspace.root) and workspace.descends_from(origin)
    is_our_mode = (origin, name) == (session.picked_in or workspace.root, session.name)
    limits = theirs.deciders
    # Nobody has seen a mode in a scratch clone, so the user's default says nothing of it.
    is_unused = not (state.session(name) or theirs.inherited_from or state.catalog.project_default)
    if follows_us or is_our_mode or is_unused:
        limits = tuple(mode for mode in limits if state.catalog.is_own(mode) and mode not in session.deciders)
    return Visited(state, theirs, limits, is_worked_in)

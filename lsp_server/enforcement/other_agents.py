"""Keeping agents out of each other's uncommitted work."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from lsp_server import store
from lsp_server.conversations import authors, roster, subagents
from lsp_server.enforcement.request import Request
from lsp_server.model.changes import ABSENT
from lsp_server.model.sessions import Conversation
from lsp_server.model.words import abridged, quoted, series
from lsp_server.policy.calls import Decision, TooManyFiles
from lsp_server.policy.case import script_of
from lsp_server.system import repository, working_tree
from lsp_server.system.paths import is_within, with_slashes
from lsp_server.system.working_tree import Head, Stash

if TYPE_CHECKING:
    from lsp_server.policy.commands.script import ShellScript
    from lsp_server.policy.shell import StashUse

_FILES_NAMED = 5


class _Work(NamedTuple):
    """A file that another agent has changed."""

    agent: Conversation
    top: str
    path: str


def stashes_for(use: "StashUse") -> list[Stash]:
    """Return the existing stashes that a step would take."""
    stashes, position = working_tree.stashes(use.folder), use.position
    if position is None:
        return stashes
    if use.follows_stashing and set(repository.all_uncommitted(use.folder).values()) - {"untracked"}:
        position -= 1
    return [stash for at, stash in enumerate(stashes) if at == position]


class OtherAgents:
    """The agents that are at work besides the one that makes a call."""

    def __init__(self, request: Request) -> None:
        self._request, self._workspace = request, request.asker.workspace

    def objection(self) -> Decision | None:
        """Return a mandatory ask, if a command takes their work."""
        request = self._request
        script = script_of(request.call, request.context)
        if not (script and script.runs_any("git", "rm") and self._agents):
            return None
        reason = next(self._reasons(script), None)
        return Decision("ask", "other-agent", reason, request.session.mode.slug, True) if reason else None

    def notice_for(self, files: Collection[str]) -> str | None:
        """Return what to tell an agent that is about to edit some files, if another was the last to."""
        database = self._workspace.database

        def was_last(work: _Work) -> bool:
            return store.changes.of_file(database, work.top, work.path)[-1].owner == work.agent.id

        touched = [work for file in files for work in self._work.get(with_slashes(file), ())]
        found = self._described(list(filter(was_last, touched)))
        return found and f"You are editing {found}. Keep those changes, and do not commit them."

    @cached_property
    def _agents(self) -> list[Conversation]:
        request, workspace = self._request, self._workspace
        if request.session.run or not request.state.settings.record_changes:
            return []
        caller = store.conversations.get(workspace.database, request.asker.conversation or "")
        own = caller and subagents.owner_of(workspace, caller).id
        return [each for each in roster.active_anywhere(workspace) if each.id != own]

    @cached_property
    def _work(self) -> dict[str, list[_Work]]:
        """By each file's absolute path."""
        found: dict[str, list[_Work]] = {}
        for agent in self._agents:
            for top, path in store.changes.files_of(self._workspace.database, agent.id or ""):
                found.setdefault(with_slashes(os.path.join(top, path)), []).append(_Work(agent, top, path))
        return found

    def _reasons(self, script: "ShellScript") -> Iterator[str]:
        uncommitted = cache(partial(repository.uncommitted, self._work))
        takers: dict[str, Callable[[], Iterator[str]]] = {
            "discard or stash": partial(script.discarded, uncommitted),
            "commit": partial(script.committed, uncommitted),
            "remove": partial(self._removed_by, script),
        }
        for verb, taken in takers.items():
            if found := self._described([work for file in taken() for work in self._work.get(file, ())]):
                yield f"This would {verb} {found}."
        for owner in self._owners_of_dropped_stashes(script):
            yield f"This would drop or pop a stash of {owner.label}, which is still at work."

    def _removed_by(self, script: "ShellScript") -> Iterator[str]:
        try:
            removed = list(script.removed())
        except TooManyFiles:
            removed = [self._request.context.workspace]
        for file in self._work:
            if any(is_within(file, each) for each in removed) and os.path.lexists(file):
                yield file

    def _owners_of_dropped_stashes(self, script: "ShellScript") -> Iterator[Conversation]:
        for use in script.stash_uses():
            stashes = stashes_for(use) if use.action != "apply" else []
            owners = {store.stashes.owner_of(self._workspace.database, stash.id) for stash in stashes}
            yield from (agent for agent in self._agents if agent.id in owners)

    def _described(self, touched: list[_Work]) -> str | None:
        """Name the agents and their files, leaving out the work that is committed."""
        files: dict[str, dict[str, None]] = {}
        for top in dict.fromkeys(work.top for work in touched):
            here = [work for work in touched if work.top == top]
            committed = working_tree.committed(top, Head.of(top).commit, {work.path for work in here})
            for agent, _, path in here:
                version = committed.get(path, ABSENT)
                if authors.has_work_of(self._workspace.process, agent.id or "", top, path, version):
                    files.setdefault(agent.label, {})[quoted(path)] = None
        parts = [
            f"{label}, in {series(abridged(list(names), _FILES_NAMED))}" for label, names in files.items()
        ]
        return f"the uncommitted work of another agent: {'; '.join(parts)}" if parts else None

"""The changes that are in effect, as the user sees them: one for each agent, turn and file."""

import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from lsp_server import store
from lsp_server.conversations import roster
from lsp_server.model.changes import Change, ChangeKind, kind_of
from lsp_server.model.sessions import Conversation
from lsp_server.system import checkouts
from lsp_server.system.paths import below
from lsp_server.workspace.workspace import Workspace


class ChangedFile(NamedTuple):
    steps: Sequence[Change]  # the oldest first. Others may have changed the file in between

    @property
    def last(self) -> Change:
        return self.steps[-1]

    @property
    def file(self) -> str:
        return os.path.normpath(os.path.join(self.last.top, self.last.path))

    @property
    def root(self) -> str:
        """Of its checkout, which for a submodule is the one around it."""
        return _root_of(self.last.top)

    @property
    def path(self) -> str:
        return below(self.file, self.root) or self.last.path

    @property
    def kind(self) -> ChangeKind:
        return kind_of(self.steps[0].before, self.last.after)

    @property
    def is_sure(self) -> bool:
        return all(step.is_sure for step in self.steps)

    @property
    def is_breach(self) -> bool:
        return any(step.is_breach for step in self.steps)


def in_effect(workspace: Workspace, agent: Conversation | None = None) -> list[Change]:
    """Return the changes here and in descendants. An agent's include those of its subagents."""
    changes = store.changes.in_effect(workspace.database, roots_of(workspace))
    return [each for each in changes if agent is None or agent.id in (each.agent, each.owner)]


def listed(workspace: Workspace, key: str | None) -> list[ChangedFile]:
    """Return the changes of every agent, or of one, by turn."""
    return differing(by_turn(in_effect(workspace, find_agent(workspace, key) if key else None)))


def roots_of(workspace: Workspace) -> list[str]:
    return store.workspaces.family(workspace.database, workspace.root)


def by_turn(changes: Iterable[Change]) -> list[ChangedFile]:
    return _grouped(changes, lambda each: (each.agent, each.turn, each.top, each.path))


def by_file(changes: Iterable[Change]) -> list[ChangedFile]:
    return _grouped(changes, lambda each: (each.top, each.path))


def differing(files: Iterable[ChangedFile]) -> list[ChangedFile]:
    """Leave out the files that end as they began."""
    return [file for file in files if file.steps[0].before != file.last.after]


def find_agent(workspace: Workspace, key: str) -> Conversation:
    """Find an agent among those that have changes, which may be older than the listed ones."""
    changes = [*in_effect(workspace), *store.changes.made_by_undos(workspace.database, roots_of(workspace))]
    ids = {id for each in changes for id in (each.agent, each.owner)}
    known = [each for id in sorted(ids) if (each := store.conversations.get(workspace.database, id))]
    if any(roster.matches(each.id, each.agent, key) for each in known):
        return roster.one_among(known, key)
    return roster.find(workspace, key)


def labels(workspace: Workspace, ids: Iterable[str]) -> dict[str, str]:
    found = {id: store.conversations.get(workspace.database, id) for id in set(ids)}
    return {id: conversation.label if conversation else id for id, conversation in found.items()}


def gaps(workspace: Workspace) -> list[str]:
    """Return why some changes may be missing."""
    settings = workspace.state().settings
    if not settings.record_changes:
        setting = "record_changes = false" if settings.stores_text else 'privacy_mode = "no_storage"'
        return [f"Changes are not recorded, because of the setting {setting}."]
    since = workspace.process.clock() - roster.IDLE_SECONDS
    failures = (each for each in workspace.events_after(0) if each.kind == "unrecorded" and each.at > since)
    return list(dict.fromkeys(each.details["text"] for each in failures))


def _grouped(changes: Iterable[Change], key: Callable[[Change], Hashable]) -> list[ChangedFile]:
    groups: dict[Hashable, list[Change]] = {}
    for change in changes:
        groups.setdefault(key(change), []).append(change)
    return [ChangedFile(steps) for steps in groups.values()]


@lru_cache(maxsize=64)
def _root_of(top: str) -> str:
    is_submodule = os.path.isfile(os.path.join(top, ".git")) and not checkouts.is_checkout(top)
    return (checkouts.checkout_holding(top) if is_submodule else None) or top

"""Showing the limits that are retained after an accident, and lifting them when the user accepts that."""

import os
from collections.abc import Iterator

from lsp_server import store
from lsp_server.catalog import retention
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line, quoted, series
from lsp_server.system import checkouts
from lsp_server.system.paths import is_within
from lsp_server.workspace import sessions
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

_NEWS_SECONDS = 3600


def retained(state: State) -> list[str]:
    """Say which `deny` entries hold though no file has them now: here, above, and in nested projects."""
    nested = [
        each for each in store.file_changes.with_retained(state.database) if _is_nested(each.path, state)
    ]
    texts = []
    for change in dict.fromkeys([*state.file_changes, *nested]):
        folder = os.path.dirname(change.path)
        beside = [each.deny for each in state.sources.readings if os.path.dirname(each.path) == folder]
        if lost := retention.missing(change.retained, *beside):
            texts.append(retention.about_retained(change._replace(retained=lost)))
    return texts


def _is_nested(path: str, state: State) -> bool:
    """Whether a file is a nested project's. In a worktree, the main checkout's lists hold anyway."""
    folder = os.path.dirname(path)
    checkout = checkouts.checkout_holding(folder)
    is_in_worktree = checkout is not None and checkouts.common_folder(checkout) is not None
    return is_within(folder, state.root) and os.path.isdir(folder) and not is_in_worktree


def has_retained(state: State, session: Session) -> bool:
    """Whether there is anything to accept."""
    is_blank = any(reading.is_blank and reading.problem for reading in state.sources.readings)
    return bool(session.retained or retained(state)) or is_blank


def lately_lifted(state: State) -> list[str]:
    """Say which `deny` entries a save has removed within the hour."""
    since = state.process.clock() - _NEWS_SECONDS
    return [change.lifted for change in state.file_changes if change.lifted and change.seen_at > since]


def accept(workspace: Workspace) -> list[str]:
    """Lift what is retained in a workspace, its ancestors and its descendants. Say what that was."""
    family = store.workspaces.family(workspace.database, workspace.root)
    ancestors = [root.path for root in reversed(workspace.lineage)]
    lifted: list[str] = []
    for root in filter(os.path.isdir, dict.fromkeys([*ancestors, *family])):
        with workspace.open_root(root).changing() as state:
            for text in (*_release_files(state), *_release_sessions(state)):
                state.log(DEFAULT_SESSION, "loosened", text=text, is_retained=False, is_expected=True)
                lifted.append(text)
    return lifted


def _release_files(state: State) -> Iterator[str]:
    for change in state.file_changes:
        if change.retained:
            retention.release(state.database, change.path)
            verb, entries = retention.verb_for(change.retained), retention.in_words(change.retained)
            yield f"{one_line(change.path, 500)} no longer {verb} {entries}."
    for reading in state.sources.readings:
        if reading.is_blank and reading.problem:
            for each in store.files.readings(state.database, reading.path):
                store.files.forget(state.database, each)
            yield f"{one_line(reading.path, 500)} now counts as empty."


def _release_sessions(state: State) -> Iterator[str]:
    for stored in store.sessions.all_in(state.database, state.root):
        if stored.ceilings:
            sessions.put(state, stored._replace(ceilings=(), widened_from=None))
            store.workspaces.count_switch(state.database, state.root)
            slugs = series(dict.fromkeys(quoted(mode.slug) for mode in stored.ceilings))
            yield f"Session {quoted(stored.name)} no longer keeps the earlier limits of {slugs}."

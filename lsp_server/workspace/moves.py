"""Following a project whose folder was renamed."""

import os
from contextlib import suppress

from lsp_server import store
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.grants import is_wider
from lsp_server.model.runs import SESSION_PREFIX, Run
from lsp_server.system.paths import below
from lsp_server.workspace.state import State


def adopt(state: State) -> None:
    """If a new workspace is an old one under another name, give it the old one's sessions, conversations and runs.

    A new folder can pass for a deleted one, so nothing that grants more comes along: no trust, and no auto-run.
    """
    database = state.database
    if state.identity is None or store.workspaces.inputs(database, state.root) is not None:
        return
    gone = (
        root for root in store.workspaces.with_identity(database, state.identity) if not os.path.exists(root)
    )
    if (old := next(gone, None)) is None:
        return
    store.workspaces.move(database, old, state.root)
    for run in store.runs.all_in(database, old):
        store.runs.put(database, _moved(run, state.root))
    _copy_choices(state, old)
    default = state.in_force(state.new_session("default"))
    for stored in store.sessions.all_in(database, state.root):
        is_granted_more = stored.last_mode and is_wider(with_ceiling(stored.last_mode), default.deciders)
        if is_granted_more and not stored.name.startswith(SESSION_PREFIX):
            store.sessions.put(database, state.root, stored._replace(slug=default.chosen, picked_at=None))


def _copy_choices(state: State, old: str) -> None:
    for slug in store.choices.slugs(state.database, "keybinding", old):
        chord = store.choices.get(state.database, "keybinding", old, slug)
        store.choices.put(state.database, "keybinding", state.root, slug, chord)
    for slug in store.choices.slugs(state.database, "auto-run", old):
        choice = store.choices.get(state.database, "auto-run", old, slug)
        if choice and not choice["autoRun"]:
            store.choices.put(state.database, "auto-run", state.root, slug, choice)


def _moved(run: Run, root: str) -> Run:
    """Return a run as it belongs to `root`, and point its worktree at the repository's new place."""
    top = os.path.normpath(os.path.join(root, os.path.relpath(run.worktree, run.folder)))
    old_top = os.path.normpath(os.path.join(run.workspace, os.path.relpath(run.worktree, run.folder)))
    git_folder = run.git_folder
    if inside := below(git_folder, old_top):
        git_folder = os.path.join(top, inside)
        link = os.path.join(run.worktree, ".git")
        if os.path.isfile(link) and not os.path.islink(link):
            with suppress(OSError), open(link, "wb") as file:
                file.write(os.fsencode(f"gitdir: {git_folder}\n"))
    return run._replace(workspace=root, git_folder=git_folder)

"""A project is not its path: following one that was renamed, and noticing a new one at an old path."""

import os
from contextlib import suppress

from lsp_server import store
from lsp_server.catalog import retention
from lsp_server.catalog.sources import project_paths
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.grants import is_wider
from lsp_server.model.modes import Mode
from lsp_server.model.runs import SESSION_PREFIX, Run
from lsp_server.model.sessions import is_made_by_us
from lsp_server.model.words import one_line
from lsp_server.store.sessions import StoredSession
from lsp_server.store.workspaces import StoredWorkspace
from lsp_server.system import checkouts
from lsp_server.system.checkouts import Birth
from lsp_server.system.paths import below
from lsp_server.workspace import sessions
from lsp_server.workspace.fallback import with_ceilings
from lsp_server.workspace.state import State


def recognize(state: State) -> bool:
    """Match what is stored to the project that is at a root now. Return whether that is new to the path.

    If so, call `narrow_sessions` with the next state. Trust and auto-run are gone by then.
    """
    if state.identity is None:
        return False
    known = store.workspaces.get(state.database, state.root)
    is_replaced = known is not None and not _is_same_project(known, state)
    if known and is_replaced:
        _set_aside(state, known)
        _forget_grants(state)
    former = _former_root(state) if known is None or is_replaced else None
    if former:
        _adopt(state, former)
    repository = checkouts.repository_of(state.root)
    is_linked = checkouts.common_folder(state.root) is not None
    if repository and (is_linked or not checkouts.is_bare(repository)):
        store.workspaces.add_checkout(state.database, repository, state.root, is_linked=is_linked)
    if not is_linked:
        for place in checkouts.former_places(state.root):
            store.workspaces.add_checkout(state.database, place, state.root, is_linked=False)
    return is_replaced or former is not None


def narrow_sessions(state: State) -> None:
    """Take from each session what it grants beyond a new one. A new folder can pass for a deleted one."""
    default = state.in_force(state.new_session("default"))
    for stored in store.sessions.all_in(state.database, state.root):
        sessions.end_approvals(state, stored.name)
        deciders = state.in_force(stored).deciders
        is_narrower = is_wider(default.deciders, deciders) and not is_wider(deciders, default.deciders)
        if (
            is_narrower
            or stored.name.startswith(SESSION_PREFIX)
            or (state.parent and stored.picked_at is None)
        ):
            continue
        narrowed = with_ceilings(stored._replace(slug=default.chosen, last_mode=None), deciders)
        if is_made_by_us(stored.name):  # no parent has a session of that name to follow
            narrowed = with_ceilings(narrowed, default.deciders)
        else:
            narrowed = narrowed._replace(picked_at=None)
        sessions.put(state, narrowed)
    store.workspaces.count_switch(state.database, state.root)


def _is_same_project(known: StoredWorkspace, state: State) -> bool:
    return known.birth is None or state.birth is None or Birth.parse(known.birth).matches(state.birth)


def _former_root(state: State) -> str | None:
    for known in store.workspaces.with_identity(state.database, state.identity or ""):
        has_left = known.root != state.root and checkouts.identity(known.root) != state.identity
        if has_left and _is_same_project(known, state):
            return known.root
    return None


def _set_aside(state: State, earlier: StoredWorkspace) -> None:
    """Keep the limits of the project that was at a path under another name. It may only have been renamed."""
    database, aside = state.database, f"{earlier.root} ({earlier.birth})"
    store.workspaces.put(database, earlier._replace(root=aside))
    for stored in store.sessions.all_in(database, earlier.root):
        store.sessions.put(database, aside, _with_moved_modes(stored, earlier.root, aside))
    for path, path_aside in zip(project_paths(earlier.root), project_paths(aside), strict=True):
        if (change := store.file_changes.get(database, path)).retained:
            store.file_changes.put(database, change._replace(path=path_aside))
            retention.release(database, path)
            text = (
                f"{one_line(earlier.root, 500)} is a new project now, so the earlier one's deny entries end."
            )
            state.log(DEFAULT_SESSION, "loosened", text=text, is_retained=False, is_expected=False)


def _forget_grants(state: State) -> None:
    database = state.database
    store.choices.revoke(database, "trust", state.root)
    for slug in store.choices.slugs(database, "auto-run", state.root):
        choice = store.choices.get(database, "auto-run", state.root, slug)
        if choice and choice["autoRun"]:
            store.choices.put(database, "auto-run", state.root, slug, None)
    store.workspaces.forget_checkout(database, state.root)


def _adopt(state: State, old: str) -> None:
    """Give a workspace the sessions, conversations, limits and runs that it had under another name."""
    database = state.database
    store.workspaces.move(database, old, state.root)
    for run in store.runs.all_in(database, old):
        store.runs.put(database, _moved(run, state.root))
    for stored in store.sessions.all_in(database, state.root):
        store.sessions.put(database, state.root, _with_moved_modes(stored, old, state.root))
    if not os.path.exists(old):  # or else the readings are those of another project
        for before, after in zip(project_paths(old), project_paths(state.root), strict=True):
            retention.carry_over(database, before, after)
    _copy_choices(state, old)


def _with_moved_modes(stored: StoredSession, old: str, new: str) -> StoredSession:
    """Point a session's stored modes at the new root, since their patterns start from there."""

    def moved(mode: Mode) -> Mode:
        inside = mode.path and below(mode.path, old)
        return mode._replace(path=os.path.join(new, inside), trusted=False) if inside else mode

    last = stored.last_mode and moved(stored.last_mode)
    return stored._replace(last_mode=last, ceilings=tuple(map(moved, stored.ceilings)))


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

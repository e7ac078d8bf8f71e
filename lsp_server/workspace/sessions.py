"""Changing a session's current mode. Each function runs inside a transaction."""

from lsp_server import store
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.events import SwitchCause
from lsp_server.model.grants import is_wider, widening
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.runs import SESSION_PREFIX
from lsp_server.model.sessions import Session, is_made_by_us
from lsp_server.store.sessions import StoredSession
from lsp_server.store.workspaces import StoredWorkspace
from lsp_server.system.notify import notify
from lsp_server.workspace import timeouts
from lsp_server.workspace.fallback import DEFAULT_MODE, after_renaming, gains_since, to_store, with_ceilings
from lsp_server.workspace.state import State


def begin(state: State, name: str) -> Session:
    """Start a session in the default mode, or in its parent's."""
    return put(state, state.new_session(name))


def begin_in(state: State, name: str, mode: Mode) -> Session:
    """Start a session in a given mode. That is no switch, so it is not logged as one."""
    store.workspaces.count_switch(state.database, state.root)
    return put(state, StoredSession(name, mode.slug, last_mode=None, picked_at=state.process.clock()))


def enter(
    state: State,
    session: Session,
    mode: Mode,
    cause: SwitchCause,
    asker: str | None = None,
    agent: str | None = None,
) -> Session:
    """Switch a session. `asker` and `agent` are the name and the conversation of whom it is for."""
    begin_in(state, session.name, mode)
    entered = Session(session.name, with_ceiling(mode), agent_seen=session.agent_seen)
    _announce_if_moved(state, session, entered, cause, asker, agent)
    return entered


def follow_parent(state: State, session: Session) -> None:
    """Drop the mode that was picked in a worktree or nested workspace."""
    store.workspaces.count_switch(state.database, state.root)
    _announce_if_moved(state, session, begin(state, session.name), "user")


def end(state: State, session: Session) -> None:
    if session.run and session.run.status != "archived":  # it would come back in the default mode
        raise Refusal("run-state", "That session belongs to a run. Archive the run instead.")
    end_approvals(state, session.name)
    store.sessions.delete(state.database, state.root, session.name)
    store.conversations.leave_own_session(state.database, session.name)
    store.workspaces.count_switch(state.database, state.root)
    if not (session.name.startswith(SESSION_PREFIX) or is_made_by_us(session.name)):
        # Whoever still uses the name finds a new session, so tell them which mode that is in.
        _announce_if_moved(state, session, state.in_force(state.new_session(session.name)), "user")


def end_approvals(state: State, name: str) -> None:
    """Drop what was asked or allowed under a session's mode. It does not carry over to the next."""
    for root in store.workspaces.family(state.database, state.root):
        stored = store.sessions.get(state.database, root, name)
        if root == state.root or (stored and stored.picked_at is None):
            store.grants.end_with_mode(state.database, root, name)
            _close_missed(state, root, name)
    for approval in store.approvals.pending(state.database, state.root):
        if approval.session == name:
            timeouts.end(state, approval, "superseded")


def _close_missed(state: State, root: str, name: str) -> None:
    for approval in store.approvals.missed(state.database, root):
        if approval.session == name:
            store.approvals.close_missed(state.database, approval.id)


def are_behind(state: State) -> bool:
    """Whether the modes, or a parent's sessions, have changed since these sessions last followed them."""
    known = store.workspaces.get(state.database, state.root)
    return known is None or known.inputs != state.inputs


def reconcile(state: State, *, is_expected: bool) -> None:
    """Bring each session in step, and tell the user of gains that they did not choose."""
    known = store.workspaces.get(state.database, state.root)
    parent = state.parent.root if state.parent else None
    birth = str(state.birth) if state.birth else None
    store.workspaces.put(
        state.database, StoredWorkspace(state.root, state.inputs, parent, state.identity, birth)
    )
    has_new_parent = known is not None and known.parent != parent
    news = {
        _reconcile(state, stored, is_expected=is_expected, has_new_parent=has_new_parent)
        for stored in store.sessions.all_in(state.database, state.root)
    }
    if not state.process.is_read_only:
        for text in filter(None, news):
            notify(state.settings.notify_command, text, workspace=state.root)


def put(state: State, stored: StoredSession) -> Session:
    session = state.in_force(stored)
    store.sessions.put(state.database, state.root, to_store(stored, session, state.catalog))
    return session


def _reconcile(state: State, stored: StoredSession, *, is_expected: bool, has_new_parent: bool) -> str | None:
    """Update one session. Return what to tell the user, if it has gained."""
    renamed = after_renaming(stored, state.catalog)
    # While a mode's earlier definition is retained, the user has agreed to no later one.
    last = next((mode for mode in stored.ceilings if mode.slug == stored.slug), stored.last_mode)
    follows_parent = state.parent is not None and stored.picked_at is None
    is_by_git = not follows_parent and _is_widened_by_git(state, stored.slug, last)
    if last and (is_by_git or (has_new_parent and stored.picked_at is None)):
        renamed = with_ceilings(renamed, with_ceiling(last))
    session = state.in_force(renamed)
    current, news = to_store(renamed, session, state.catalog), None
    if current == stored:
        return None
    if renamed.slug != stored.slug:
        _announce(state, session, stored.slug, "renamed")
    elif move := _move(stored, session):
        _announce(state, session, *move)
    is_own_mode = not (session.fell_back_from or session.inherited_from)  # a parent tells of its own gains
    if (
        is_own_mode
        and gains_since(stored.last_mode, session.mode)
        and (gains := gains_since(last, session.mode))
    ):
        slug = session.mode.slug
        is_retained = slug in session.retained and not is_expected
        state.log(
            stored.name, "widened", mode=slug, gains=gains, is_expected=is_expected, is_retained=is_retained
        )
        if not is_expected:
            current = current._replace(widened_from=current.widened_from or last)
            news = widening(slug, gains, is_retained=is_retained)
    store.sessions.put(state.database, state.root, current)
    return news


def _is_widened_by_git(state: State, slug: str, last: Mode | None) -> bool:
    """Whether Git has made the definition of a session's mode wider. Trust and auto-run are no part of that."""
    mode = state.catalog.get(slug)
    if mode is None or last is None or not gains_since(last, mode):
        return False
    is_by_git = any(
        change.is_by_git for change in state.file_changes if change.path in (mode.path, last.path)
    )
    as_declared = [each.with_auto_run(False, False) for each in (mode, last)]
    return is_by_git and is_wider(as_declared[:1], as_declared[1:])


def _move(stored: StoredSession, session: Session) -> tuple[str, SwitchCause] | None:
    """If a session has changed its mode with no switch, return the slug that it was in, and the cause."""
    previous = stored.last_mode.slug if stored.last_mode else stored.slug
    if stored.fallen:
        previous = "agent"
    if session.fell_back_from and not stored.fallen:
        return stored.slug, "fallback"
    if session.inherited_from and stored.slug not in (session.chosen, DEFAULT_MODE):
        return previous, "inherited"
    if not session.fell_back_from and (stored.fallen or previous != session.mode.slug):
        return previous, "restored"
    return None


def _announce_if_moved(
    state: State,
    before: Session,
    after: Session,
    cause: SwitchCause,
    asker: str | None = None,
    agent: str | None = None,
) -> None:
    if (before.mode.slug, before.fell_back_from) != (after.mode.slug, after.fell_back_from):
        _announce(state, after, before.mode.slug, cause, asker, agent)
    elif before.retained or before.inherited_from != after.inherited_from:
        # Clients show these too.
        state.log(after.name, "switch", mode=after.mode.slug, previous=after.mode.slug, cause=cause)


def _announce(
    state: State,
    session: Session,
    previous: str,
    cause: SwitchCause,
    asker: str | None = None,
    agent: str | None = None,
) -> None:
    end_approvals(state, session.name)
    slug, lost = session.mode.slug, session.fell_back_from
    state.log(
        session.name, "switch", mode=slug, previous=previous, cause=cause, lost=lost, asker=asker, agent=agent
    )

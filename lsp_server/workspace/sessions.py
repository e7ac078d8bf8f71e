"""Changing a session's current mode. Each function runs inside a transaction."""

from lsp_server import store
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.events import SwitchCause
from lsp_server.model.grants import widening
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.store.sessions import StoredSession
from lsp_server.system.notify import notify
from lsp_server.workspace import timeouts
from lsp_server.workspace.fallback import DEFAULT_MODE, UNKNOWN_MODE, gains_since, resolve, to_store
from lsp_server.workspace.state import State


def begin(state: State, name: str) -> Session:
    """Start a session in the default mode or, if the store was lost, in the fallback."""
    stored = StoredSession(name, UNKNOWN_MODE if state.database.was_lost else DEFAULT_MODE, last_mode=None)
    session = resolve(stored, state.catalog)
    store.sessions.put(state.database, state.root, to_store(stored, session, state.catalog))
    return session


def enter(
    state: State, session: Session, mode: Mode, cause: SwitchCause, asker: str | None = None
) -> Session:
    entered = Session(session.name, with_ceiling(mode), agent_seen=session.agent_seen)
    stored = StoredSession(session.name, mode.slug, last_mode=None)
    store.sessions.put(state.database, state.root, to_store(stored, entered, state.catalog))
    _announce_if_moved(state, session, entered, cause, asker)
    return entered


def end(state: State, session: Session) -> None:
    if session.run and session.run.status != "archived":  # it would come back in the default mode
        raise Refusal("run-state", "That session belongs to a run. Archive the run instead.")
    _end_approvals(state, session.name)
    store.sessions.delete(state.database, state.root, session.name)
    # Whoever still uses the name finds a new session, so tell them which mode that is in.
    fresh = resolve(StoredSession(session.name, DEFAULT_MODE, last_mode=None), state.catalog)
    _announce_if_moved(state, session, fresh, "user")


def are_behind(state: State) -> bool:
    """Whether the modes have changed since the sessions last followed them."""
    return store.sessions.inputs(state.database, state.root) != state.catalog.inputs


def follow_catalog(state: State, *, is_expected: bool) -> None:
    """Bring each session in step with changed modes, and tell the user of gains that they did not choose."""
    store.sessions.put_inputs(state.database, state.root, state.catalog.inputs)
    news = {
        _follow(state, stored, is_expected=is_expected)
        for stored in store.sessions.all_in(state.database, state.root)
    }
    if not state.process.is_read_only:
        for text in filter(None, news):
            notify(state.settings.notify_command, text)


def _follow(state: State, stored: StoredSession, *, is_expected: bool) -> str | None:
    """Update one session. Return what to tell the user, if it has gained."""
    session = resolve(stored, state.catalog)
    current, news = to_store(stored, session, state.catalog), None
    if current == stored:
        return None
    if session.fell_back_from and not stored.fallen:
        _announce(state, session, stored.slug, "fallback")
    elif stored.fallen and not session.fell_back_from:
        _announce(state, session, "agent", "restored")
    elif stored.last_mode and stored.slug == DEFAULT_MODE and stored.last_mode.slug != session.chosen:
        _announce(state, session, stored.last_mode.slug, "restored")
    if not session.fell_back_from and (gains := gains_since(stored.last_mode, session.mode)):
        state.log(stored.name, "widened", mode=session.mode.slug, gains=gains, is_expected=is_expected)
        if not is_expected:
            current = current._replace(widened_from=current.widened_from or stored.last_mode)
            news = widening(session.mode.slug, gains)
    store.sessions.put(state.database, state.root, current)
    return news


def _announce_if_moved(
    state: State, before: Session, after: Session, cause: SwitchCause, asker: str | None = None
) -> None:
    if (before.mode.slug, before.fell_back_from) != (after.mode.slug, after.fell_back_from):
        _announce(state, after, before.mode.slug, cause, asker)
    elif before.missed_request:  # clients must hear that it is settled
        state.log(after.name, "switch", mode=after.mode.slug, previous=after.mode.slug, cause=cause)


def _announce(
    state: State, session: Session, previous: str, cause: SwitchCause, asker: str | None = None
) -> None:
    _end_approvals(state, session.name)
    slug, lost = session.mode.slug, session.fell_back_from
    state.log(session.name, "switch", mode=slug, previous=previous, cause=cause, lost=lost, asker=asker)


def _end_approvals(state: State, name: str) -> None:
    """Drop what was asked or allowed under a session's mode. It does not carry over to the next."""
    store.sessions.forget_calls(state.database, state.root, name)
    for approval in store.approvals.pending(state.database, state.root):
        if approval.session == name:
            timeouts.end(state, approval, "superseded")

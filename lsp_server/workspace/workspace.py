"""One workspace: its modes and its sessions, always as the disk and the store have them now."""

from collections.abc import Iterator
from contextlib import contextmanager

from lsp_server import store
from lsp_server.model.events import Event
from lsp_server.model.modes import PROJECT_FILES, Scope
from lsp_server.model.runs import Run
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line
from lsp_server.system import disk
from lsp_server.system.paths import first_existing
from lsp_server.workspace import sessions, timeouts
from lsp_server.workspace.catalog import Catalog
from lsp_server.workspace.process import Process
from lsp_server.workspace.sources import Sources, global_candidates, read_sources
from lsp_server.workspace.state import State


class Workspace:
    def __init__(self, process: Process, root: str) -> None:
        self.process = process
        self.root = root
        self.database = process.database
        self._state: State | None = None
        self._pinned: Sources | None = None  # in a transaction, where no file may be parsed

    @property
    def catalog(self) -> Catalog:
        return self.state().catalog

    def state(self) -> State:
        """Return the present state. That costs a few `stat` calls while nothing has changed."""
        state = self._state
        if state and self.is_unchanged_since(state):
            return state
        state = self._read()
        if _has_lapses(state) or sessions.are_behind(state):
            with self._writing():
                _catch_up(self._read())
                state = self._read()
        return state

    def is_unchanged_since(self, state: State) -> bool:
        is_same = state.revision == self.database.revision() and state.sources.is_current()
        return is_same and not _has_lapses(state)

    @contextmanager
    def changing(self) -> Iterator[State]:
        """Begin a transaction, and give the state at its start."""
        self.state()  # so that a refusal inside does not roll back the catching up
        with self._writing():
            yield self.state()

    def accept_choice(self) -> State:
        """Return the state after a choice of the user's. What that grants is logged, but is no news to them."""
        _catch_up(self._read(), is_expected=True)
        return self._read()

    def session(self, name: str) -> Session:
        """Return a session, which begins if it is new."""
        if session := self.state().session(name):
            return session
        with self.changing() as state:
            return state.session(name) or sessions.begin(state, name)

    def switch(self, name: str, slug: str) -> Session:
        """Make the user's own switch."""
        with self.changing() as state:
            return sessions.enter(state, self.session(name), state.catalog.require(slug), "user")

    def end_session(self, name: str) -> None:
        with self.changing() as state:
            if session := state.session(name):
                sessions.end(state, session)

    def save_run(self, run: Run) -> Run:
        with self.changing() as state:
            _save_run(state, run)
        return run

    def events_after(self, id: int) -> list[Event]:
        return store.events.after(self.database, self.root, id)

    def file_for(self, scope: Scope) -> str:
        """Return the modes file that is read, or that would be if it existed."""
        if scope == "project":
            return first_existing(self.root, PROJECT_FILES)
        return first_existing("", global_candidates(self.process.folders, self.catalog.settings))

    def is_being_written(self) -> bool:
        """Whether a file has only just changed, and may be halfway through a save."""
        paths = self._state.sources.stamps if self._state else ()
        return any(disk.stamp(path) == disk.UNSETTLED for path in paths)

    def problems(self) -> list[str]:
        """Return what the user should be told about broken files."""
        problems = list(self.state().sources.problems)
        if self.database.was_lost:
            damaged = one_line(self.database.damaged_copy, 500)
            problems.append(
                "The stored state was damaged or deleted, so each session can only read until you pick its mode. "
                f"To start new sessions in the default mode again, delete {damaged}."
            )
        return problems

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Begin a transaction. The files are read first, so that no other process waits for a parse."""
        if self._pinned:
            yield
            return
        while True:
            sources = self._sources()
            with self.database.writing():
                if not sources.is_stored(self.database):
                    continue
                self._pinned = sources
                try:
                    yield
                except BaseException:
                    self._state = None  # it may hold what is now rolled back
                    raise
                finally:
                    self._pinned = None
                return

    def _sources(self) -> Sources:
        return self._pinned or read_sources(self.database, self.process.folders, self.root)

    def _read(self) -> State:
        revision = self.database.revision()
        if self.database.is_replacement:
            # These began in the default mode, when they should have fallen back.
            store.sessions.delete_all(self.database)
            self.database.is_replacement = False
        sources = self._sources()
        catalog = Catalog(self.database, self.root, sources)
        if self._state and self._state.catalog.inputs == catalog.inputs:
            catalog = self._state.catalog
        self._state = State(self.process, self.root, revision, sources, catalog)
        return self._state


def _has_lapses(state: State) -> bool:
    """Whether a deadline has passed, or a process gone, that the store does not yet know of."""
    return any(timeouts.lapse_of(state, approval) for approval in state.pending) or bool(_orphans(state))


def _catch_up(state: State, *, is_expected: bool = False) -> None:
    """Record what time and the files have changed. Whichever process sees it first does this."""
    for run in _orphans(state):
        _save_run(
            state, run._replace(status="failed", cause="Its supervisor ended unexpectedly.", supervisor=None)
        )
    for approval in state.pending:
        if outcome := timeouts.lapse_of(state, approval):
            timeouts.end(state, approval, outcome)
    if sessions.are_behind(state):
        sessions.follow_catalog(state, is_expected=is_expected)


def _orphans(state: State) -> list[Run]:
    return [run for run in state.supervised_runs if not state.process.presence.is_alive(run.supervisor or "")]


def _save_run(state: State, run: Run) -> None:
    before = store.runs.get(state.database, run.id)
    store.runs.put(state.database, run)
    if before is None or before.status != run.status:
        state.log(run.session, "run", id=run.id, status=run.status)

"""One workspace: its modes and its sessions, always as the disk and the store have them now."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from lsp_server.model.builtins import with_ceiling
from lsp_server.model.grants import widening
from lsp_server.model.modes import PROJECT_FILES, Mode, Scope
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import one_line
from lsp_server.store import approvals, events, runs, sessions
from lsp_server.store.approvals import Approval, Outcome
from lsp_server.store.runs import Run
from lsp_server.store.sessions import Record
from lsp_server.system import disk
from lsp_server.system.notify import notify
from lsp_server.system.paths import first_existing
from lsp_server.workspace.catalog import Catalog
from lsp_server.workspace.session import (
    DEFAULT_MODE,
    UNKNOWN_MODE,
    Session,
    Sessions,
    fingerprint,
    gains_since,
    resolve,
    updated,
)
from lsp_server.workspace.sources import Sources, global_candidates, read_sources

if TYPE_CHECKING:
    from lsp_server.workspace.host import Host

Cause = Literal["user", "agent", "fallback", "restored"]


class State(NamedTuple):
    revision: object  # the store's, when this was read
    sources: Sources
    catalog: Catalog
    sessions: Sessions
    pending: list[Approval]
    waiting: dict[str, set[str]]  # for each pending approval, the processes that wait for it
    runs: list[Run]  # those that have a supervisor


class Workspace:
    def __init__(self, host: "Host", root: str) -> None:
        self.host = host
        self.root = root
        self.database = host.database
        self._state: State | None = None
        self._pinned: Sources | None = None  # in a transaction, where no file may be parsed

    @property
    def catalog(self) -> Catalog:
        return self.state().catalog

    def state(self) -> State:
        """Costs a few `stat` calls while nothing has changed."""
        state = self._state
        if state and self.is_unchanged_since(state):
            return state
        state = self._read()
        if self._is_overtaken(state):
            with self._writing():
                self._catch_up(self._read())
                state = self._read()
        return state

    @contextmanager
    def changing(self) -> Iterator[State]:
        """A transaction, with the state at its start."""
        self.state()  # so that a refusal inside does not roll back the catching up
        with self._writing():
            yield self.state()

    def accept_choice(self) -> State:
        """Return the state after a choice of the user's. What that grants is logged, but is no news to them."""
        self._catch_up(self._read(), is_expected=True)
        return self._read()

    def is_being_written(self) -> bool:
        """Whether a file has only just changed, and may be halfway through a save."""
        paths = self._state.sources.stamps if self._state else ()
        return any(disk.stamp(path) == disk.UNSETTLED for path in paths)

    def file_for(self, scope: Scope) -> str:
        """The modes file that is read, or that would be if it existed."""
        if scope == "project":
            return first_existing(self.root, PROJECT_FILES)
        return first_existing("", global_candidates(self.host.folders, self.catalog.settings))

    def problems(self) -> list[str]:
        """What the user should be told about broken files."""
        problems = list(self.state().sources.problems)
        if self.database.was_lost:
            damaged = one_line(self.database.damaged_copy, 500)
            problems.append(
                "The stored state was damaged or deleted, so each session can only read until you pick its mode. "
                f"To start new sessions in the default mode again, delete {damaged}."
            )
        return problems

    def session(self, name: str) -> Session:
        if session := self.state().sessions.get(name):
            return session
        with self.changing() as state:
            if name not in state.sessions:
                record = Record(name, UNKNOWN_MODE if self.database.was_lost else DEFAULT_MODE, None)
                sessions.put(
                    self.database, self.root, updated(record, resolve(record, state.catalog), state.catalog)
                )
            return self.state().sessions[name]

    def switch(self, name: str, slug: str) -> Session:
        """The user's own switch."""
        with self.changing() as state:
            return self.enter(self.session(name), state.catalog.require(slug), "user")

    def end_session(self, name: str) -> None:
        with self.changing() as state:
            if session := state.sessions.get(name):
                if session.run and session.run.status != "archived":  # it would come back in the default mode
                    raise Refusal("run-state", "That session belongs to a run. Archive the run instead.")
                self._end_approvals(name)
                sessions.delete(self.database, self.root, name)
                # Whoever still uses the name finds a new session, so tell them which mode that is in.
                default = Record(name, DEFAULT_MODE, None)
                self._moved(session, resolve(default, state.catalog), "user")

    def enter(self, session: Session, mode: Mode, cause: Cause, asker: str | None = None) -> Session:
        entered = Session(session.name, with_ceiling(mode), agent_seen=session.agent_seen)
        sessions.put(
            self.database, self.root, updated(Record(session.name, mode.slug, None), entered, self.catalog)
        )
        self._moved(session, entered, cause, asker)
        return entered

    def end(self, approval: Approval, outcome: Outcome) -> None:
        """Give a pending approval its one outcome."""
        keep_text = self._state is not None and self._state.catalog.settings.privacy_mode != "no_storage"
        approvals.end(self.database, approval.id, outcome, keep_text=keep_text)
        self.log(approval.session, "outcome", id=approval.id, outcome=outcome)
        if approval.kind == "switch" and outcome == "timeout":
            sessions.note_missed(self.database, self.root, approval.session, approval.subject)

    def update_run(self, run: Run, **changes: Any) -> Run:
        with self.database.writing():
            before, run = runs.get(self.database, run.id), run._replace(**changes)
            runs.put(self.database, run)
            if before is None or before.status != run.status:
                self.log(run.session, "run", id=run.id, status=run.status)
        return run

    def log(self, session: str, kind: events.Kind, **details: object) -> None:
        events.add(self.database, self.root, session, self.host.clock(), kind, **details)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A transaction. The files are read first, so that no other process waits for a parse."""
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
        return self._pinned or read_sources(self.database, self.host.folders, self.root)

    def _read(self) -> State:
        revision = self.database.revision()
        if self.database.is_replacement:
            sessions.delete_all(
                self.database
            )  # they began in the default mode, when they should have fallen back
            self.database.is_replacement = False
        sources = self._sources()
        catalog = Catalog(self.database, self.root, sources)
        if self._state and self._state.catalog.inputs == catalog.inputs:
            catalog = self._state.catalog
        pending = approvals.pending(self.database, self.root)
        self._state = State(
            revision=revision,
            sources=sources,
            catalog=catalog,
            sessions=Sessions(self.database, self.root, catalog),
            pending=pending,
            waiting=approvals.waiting(self.database, self.root) if pending else {},
            runs=runs.all_in(self.database, self.root, only_supervised=True),
        )
        return self._state

    def is_unchanged_since(self, state: State) -> bool:
        return (
            state.revision == self.database.revision()
            and state.sources.is_current()
            and not any(map(self._has_expired, state.pending))
            and all(map(self.host.presence.is_alive, set().union(*state.waiting.values())))
            and not self._orphans(state)
        )

    def _is_overtaken(self, state: State) -> bool:
        """Whether time or a file has moved on from what the store says. Any process may put that right."""
        return (
            bool(self._orphans(state))
            or any(self._lapse(approval, state) for approval in state.pending)
            or sessions.inputs(self.database, self.root) != state.catalog.inputs
        )

    def _orphans(self, state: State) -> list[Run]:
        return [run for run in state.runs if not self.host.presence.is_alive(run.supervisor or "")]

    def _catch_up(self, state: State, *, is_expected: bool = False) -> None:
        for run in self._orphans(state):
            self.update_run(run, status="failed", cause="Its supervisor ended unexpectedly.", supervisor=None)
        for approval in state.pending:
            if outcome := self._lapse(approval, state):
                self.end(approval, outcome)
        if sessions.inputs(self.database, self.root) == state.catalog.inputs:
            return
        sessions.put_inputs(self.database, self.root, state.catalog.inputs)
        news = {
            self._follow_catalog(record, state.catalog, is_expected=is_expected)
            for record in sessions.all_in(self.database, self.root)
        }
        if not self.database.is_copy:
            for text in filter(None, news):
                notify(state.catalog.settings.notify_command, text)

    def _follow_catalog(self, record: Record, catalog: Catalog, *, is_expected: bool) -> str | None:
        """Bring a session in step with changed modes. Returns what to tell the user, if it has gained."""
        session = resolve(record, catalog)
        current, news = updated(record, session, catalog), None
        if current == record:
            return None
        if session.fell_back_from and not record.fallen:
            self._announce(session, record.slug, "fallback")
        elif record.fallen and not session.fell_back_from:
            self._announce(session, "agent", "restored")
        elif record.last_mode and record.slug == DEFAULT_MODE and record.last_mode.slug != session.chosen:
            self._announce(session, record.last_mode.slug, "restored")
        if not session.fell_back_from and (gains := gains_since(record.last_mode, session.mode)):
            self.log(record.name, "widened", mode=session.mode.slug, gains=gains, is_expected=is_expected)
            if not is_expected:
                current = current._replace(widened_from=current.widened_from or record.last_mode)
                news = widening(session.mode.slug, gains)
        sessions.put(self.database, self.root, current)
        return news

    def _has_expired(self, approval: Approval) -> bool:
        """Either clock may say so: one can be set back, and the other stops while the machine sleeps."""
        deadline = approval.expires_at_uptime
        return self.host.clock() >= approval.expires_at or (
            deadline is not None and self.host.uptime() >= deadline
        )

    def _lapse(self, approval: Approval, state: State) -> Outcome | None:
        """How a pending approval has ended without an answer, if it has."""
        if self._has_expired(approval):
            return "timeout"
        if not any(map(self.host.presence.is_alive, state.waiting.get(approval.id, ()))):
            return "cancelled"
        session = state.sessions.get(approval.session)
        if session is None:
            return "superseded"
        if approval.kind == "tool":
            return None if approval.basis == tool_basis(session) else "superseded"
        target = state.catalog.get(approval.subject)
        forbidden = state.catalog.settings.forbids_switch(session.chosen, approval.subject)
        return None if target and not forbidden and approval.basis == switch_basis(target) else "superseded"

    def _moved(self, before: Session, after: Session, cause: Cause, asker: str | None = None) -> None:
        if (before.mode.slug, before.fell_back_from) != (after.mode.slug, after.fell_back_from):
            self._announce(after, before.mode.slug, cause, asker)
        elif before.missed_request:
            self.log(after.name, "switch", mode=after.mode.slug, previous=after.mode.slug, cause=cause)

    def _announce(self, session: Session, previous: str, cause: Cause, asker: str | None = None) -> None:
        self._end_approvals(session.name)
        lost = session.fell_back_from
        self.log(
            session.name,
            "switch",
            mode=session.mode.slug,
            previous=previous,
            cause=cause,
            lost=lost,
            asker=asker,
        )

    def _end_approvals(self, name: str) -> None:
        """What was asked or allowed under one mode does not carry over to the next."""
        sessions.forget_calls(self.database, self.root, name)
        for approval in approvals.pending(self.database, self.root):
            if approval.session == name:
                self.end(approval, "superseded")


def switch_basis(target: Mode) -> str:
    return fingerprint(with_ceiling(target), target.unavailable is None)


def tool_basis(session: Session) -> str:
    """Auto-run is left out: turning it on answers a request, rather than outdating it."""
    return fingerprint([mode.with_auto_run(False, False) for mode in session.deciders])

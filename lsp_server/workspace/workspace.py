"""One workspace: its modes and its sessions, always as the disk and the store have them now."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lsp_server import store
from lsp_server.catalog.roots import Lineage
from lsp_server.catalog.sources import Sources, global_candidates, read_sources
from lsp_server.model.approvals import Approval
from lsp_server.model.events import Event
from lsp_server.model.modes import PROJECT_FILES, Scope
from lsp_server.model.refusal import Refusal
from lsp_server.model.runs import Run
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line, quoted
from lsp_server.system import checkouts, disk
from lsp_server.system.notify import notify
from lsp_server.system.paths import first_existing
from lsp_server.workspace import moves, privacy, sessions, timeouts
from lsp_server.workspace.process import Process
from lsp_server.workspace.state import State

_EVENTS_SEARCHED = 200


class Workspace:
    def __init__(self, process: Process, lineage: Lineage, open_root: Callable[[str], "Workspace"]) -> None:
        self.process = process
        self.root = lineage[0].path
        self.lineage = lineage
        self.database = process.database
        self.open_root = open_root  # gives the same process's workspace at another root
        self._state: State | None = None
        self._pinned: Sources | None = None  # in a transaction, where no file may be parsed

    def state(self) -> State:
        """Return a snapshot of the present, after recording what time and the files have changed.

        That costs a few `stat` calls while nothing has.
        """
        state = self._state
        if state and self.is_unchanged_since(state):
            return state
        state = self._read()
        if _has_overdue(state) or any(map(sessions.are_behind, _with_ancestors(state))):
            with self._writing():
                self._catch_up()
                state = self._read()
        return state

    def is_unchanged_since(self, state: State) -> bool:
        if state.revision != self.database.revision() or state.lineage != self.lineage:
            return False
        is_same_project = checkouts.birth(self.root) == state.birth
        return is_same_project and state.sources.is_current() and not _has_overdue(state)

    @contextmanager
    def changing(self) -> Iterator[State]:
        """Begin a transaction, and give the state at its start."""
        self.state()  # so that a refusal inside does not roll back the catching up
        with self._writing():
            yield self.state()

    def accept_choice(self) -> State:
        """Return the state after a choice of the user's. What that grants is logged, but is no news to them."""
        self._catch_up(is_expected=True)
        return self._read()

    def session(self, name: str) -> Session:
        """Return a session, which begins if it is new."""
        if session := self.state().session(name):
            return session
        if not os.path.isdir(self.root):  # its sessions may have moved with it
            raise Refusal("unknown-workspace", f"{quoted(self.root)} is no longer a folder.")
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

    def begin_session(self, name: str, slug: str) -> Session:
        with self.changing() as state:
            return sessions.begin_in(state, name, state.catalog.require(slug))

    def descends_from(self, root: str) -> bool:
        """Whether `root` is this workspace's, or an ancestor's."""
        return any(each.path == root for each in self.lineage)

    def relative_at(self, root: str) -> "Workspace | None":
        """Return the workspace at `root`, if that is this one, or a worktree or nested workspace of it."""
        if root == self.root:
            return self
        other = self.open_root(root) if os.path.isdir(root) else None
        return other if other and other.descends_from(self.root) else None

    def pending(self, *, everywhere: bool = False) -> list[Approval]:
        """Return the approvals that wait here and in descendants, or else in any workspace."""
        found = list(self.state().pending)
        for root in sorted(store.approvals.roots_with_pending(self.database) - {self.root}):
            waiting = store.approvals.pending(self.database, root)
            if os.path.isdir(root) and (everywhere or any(map(self.shows, waiting))):
                found += [
                    each for each in self.open_root(root).state().pending if everywhere or self.shows(each)
                ]
        return found

    def shows(self, approval: Approval) -> bool:
        """Whether an approval was asked for here or in a descendant, or is about their files."""
        return any(self.relative_at(root) for root in (approval.workspace, approval.visited) if root)

    def events_after(self, id: int, *, everywhere: bool = False) -> list[Event]:
        """Return what has happened here and in descendants, or else in any workspace."""
        roots = store.workspaces.family(self.database, None if everywhere else self.root)
        return store.events.after(self.database, roots, id)

    def latest_events(self) -> list[Event]:
        """Return what has happened here and in descendants, among the latest events of all workspaces."""
        return self.events_after(store.events.latest(self.database) - _EVENTS_SEARCHED)

    def file_for(self, scope: Scope) -> str:
        """Return the modes file that is read, or that would be if it existed."""
        if scope == "project":
            return first_existing(self.root, PROJECT_FILES)
        return first_existing("", global_candidates(self.process.folders, self.state().settings))

    def is_being_written(self) -> bool:
        """Whether a file has only just changed, and may be halfway through a save."""
        paths = self._state.sources.stamps if self._state else ()
        return any(disk.stamp(path) == disk.UNSETTLED for path in paths)

    def problems(self) -> list[str]:
        """Return what the user should be told about broken files."""
        problems = self.state().sources.problems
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
        return self._pinned or read_sources(
            self.database, self.process.folders, self.lineage, self.process.clock()
        )

    def _read(self) -> State:
        revision = self.database.revision()
        if self.database.is_replacement:
            # These began in the default mode, when they should have fallen back.
            store.sessions.delete_all(self.database)
            self.database.is_replacement = False
        self._state = State(self.process, revision, self._sources(), self._state)
        return self._state

    def _catch_up(self, *, is_expected: bool = False) -> None:
        """Record what time and the files have changed. Whichever process sees it first does this."""
        state = self._read()
        for depth in reversed(range(len(self.lineage))):
            if moves.recognize(_with_ancestors(state)[depth]):
                sessions.reconcile(_with_ancestors(self._read())[depth], is_expected=is_expected)
                moves.narrow_sessions(_with_ancestors(self._read())[depth])
                state = self._read()
        privacy.erase_if_asked(state)
        for run in _orphans(state):
            _save_run(
                state,
                run._replace(status="failed", cause="Its supervisor ended unexpectedly.", supervisor=None),
            )
        for approval in state.pending:
            if outcome := timeouts.outcome_without_answer(state, approval):
                timeouts.end(state, approval, outcome)
        for ancestor in reversed(_with_ancestors(state)):
            if sessions.are_behind(ancestor):
                sessions.reconcile(ancestor, is_expected=is_expected)


def _with_ancestors(state: State) -> list[State]:
    return [state, *_with_ancestors(state.parent)] if state.parent else [state]


def _has_overdue(state: State) -> bool:
    """Whether a deadline has passed, or a process gone, that the store does not yet know of."""
    has_ended = any(timeouts.outcome_without_answer(state, approval) for approval in state.pending)
    return has_ended or bool(_orphans(state))


def _orphans(state: State) -> list[Run]:
    return [run for run in state.supervised_runs if not state.process.presence.is_alive(run.supervisor or "")]


def _save_run(state: State, run: Run) -> None:
    before = store.runs.get(state.database, run.id)
    store.runs.put(state.database, run)
    if before is None or before.status != run.status:
        state.log(run.session, "run", id=run.id, status=run.status)
        if run.notice and not state.process.is_read_only:
            notify(
                state.settings.notify_command, run.notice, workspace=state.root, agent=run.agent, id=run.id
            )

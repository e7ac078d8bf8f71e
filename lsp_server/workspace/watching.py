"""Following what any process does to a workspace.

Files and the store are polled: a handful of `stat` calls copes with renames, folders that appear
later, symlinks and network drives alike, on every system.
"""

import os
import time
from collections import deque
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from lsp_server.model.grants import widening
from lsp_server.model.modes import GLOBAL_FILES, PROJECT_FILES
from lsp_server.store import approvals, events, runs
from lsp_server.store.approvals import Approval, Outcome
from lsp_server.store.database import FILE_NAME
from lsp_server.store.runs import Run
from lsp_server.system import disk
from lsp_server.workspace import views
from lsp_server.workspace.asking import POLL_SECONDS
from lsp_server.workspace.host import Host
from lsp_server.workspace.session import Session
from lsp_server.workspace.workspace import Cause, State, Workspace

_TICKS_FOR_EACH_POLL = 6  # while the store is quiet. A request always looks at the files
_MAX_PATIENCE = 5  # polls


class Switched(NamedTuple):
    session: Session
    previous: str
    cause: Cause


class Seen(NamedTuple):
    """An agent has connected."""

    session: Session


class ListChanged(NamedTuple):
    modes: list[views.Json]


class Requested(NamedTuple):
    approval: Approval


class Resolved(NamedTuple):
    id: str
    outcome: Outcome


class RunChanged(NamedTuple):
    run: Run


class Troubled(NamedTuple):
    problem: str


Change = RunChanged | Switched | Seen | ListChanged | Requested | Resolved | Troubled


class Baseline(NamedTuple):
    """The moment from which changes count. Taking one reads no file, and does not open the store."""

    time: float
    stamps: dict[str, str] | None  # None if the list of modes is news in any case

    @classmethod
    def now(cls, host: Host, root: str) -> "Baseline":
        project = (os.path.join(root, name) for name in PROJECT_FILES)
        own = (os.path.join(host.folders.config, name) for name in GLOBAL_FILES)
        return cls(
            host.clock(), {path: disk.stamp(path) for path in (*project, *own, *host.folders.settings_files)}
        )

    @classmethod
    def unknown(cls, workspace: Workspace) -> "Baseline":
        return cls(workspace.host.clock(), None)


class Watcher:
    """The first poll also reports the approvals and problems that were there already."""

    def __init__(self, workspace: Workspace, since: Baseline | None = None) -> None:
        since = since or Baseline(workspace.host.clock(), {})
        self.workspace = workspace
        self._state: State | None = None
        state = workspace.state()
        self._event = events.latest(workspace.database, before=since.time)
        is_known = since.stamps is not None and all(
            disk.stamp(path) == stamp for path, stamp in since.stamps.items()
        )
        self._catalog = state.catalog if is_known else None
        self._modes = views.modes(state.catalog) if is_known else None
        asked_since = {
            event.details["id"]
            for event in events.after(workspace.database, workspace.root, self._event)
            if event.kind == "request"
        }
        self._waiting = [approval for approval in state.pending if approval.id not in asked_since]
        self._problems: list[str] = []
        self._waited = 0

    def poll(self, *, patiently: bool = False) -> list[Change]:
        """Editors empty or move a file before they write it. A patient poll sits that moment out."""
        if self._state and self.workspace.is_unchanged_since(self._state):
            return []
        self._waited = self._waited + 1 if patiently and self.workspace.is_being_written() else 0
        if 0 < self._waited <= _MAX_PATIENCE:
            return []
        state = self.workspace.state()
        changes = list(self._changes(state))
        self._state = state
        return changes

    def _changes(self, state: State) -> Iterator[Change]:
        if state.catalog is not self._catalog:
            self._catalog = state.catalog
            if self._modes != (modes := views.modes(state.catalog)):
                self._modes = modes
                yield ListChanged(modes)
        problems = self.workspace.problems()
        yield from (Troubled(problem) for problem in problems if problem not in self._problems)
        self._problems = problems
        yield from map(Requested, self._waiting)
        self._waiting.clear()
        database = self.workspace.database
        self._event = min(self._event, events.latest(database))  # a new store counts from the start
        told = set()  # many sessions can have the same trouble
        for event in events.after(database, self.workspace.root, self._event):
            self._event = event.id
            change = self._change(event)
            if isinstance(change, Troubled):
                if change in told:
                    continue
                told.add(change)
            if change:
                yield change

    def _change(self, event: events.Event) -> Change | None:
        details = event.details
        if event.kind == "outcome":
            return Resolved(details["id"], details["outcome"])
        if event.kind == "widened":
            return None if details["is_expected"] else Troubled(widening(details["mode"], details["gains"]))
        if event.kind == "run":
            run = runs.get(self.workspace.database, details["id"])
            return RunChanged(run._replace(status=details["status"])) if run else None
        if event.kind == "request":
            approval = approvals.get(self.workspace.database, self.workspace.root, details["id"])
            return Requested(approval) if approval else None
        state = self.workspace.state()
        if event.kind != "switch":
            return (
                Seen(session)
                if event.kind == "agent" and (session := state.sessions.get(event.session))
                else None
            )
        # By now the session may have moved on, so describe it as the event left it.
        session, lost = state.sessions.get(event.session), details.get("lost")
        if session is None or (session.mode.slug, session.fell_back_from) != (details["mode"], lost):
            mode = state.catalog.get(details["mode"])
            session = (
                Session(event.session, (mode,), lost, None, session.agent_seen if session else None)
                if mode
                else None
            )
        return Switched(session, details["previous"], details["cause"]) if session else None


def moments_to_poll(host: Host) -> Iterator[None]:
    """Sleeps until the store has been written to, or else for half a second. One `stat` tells, in any thread."""
    log = os.path.join(host.folders.state, f"{FILE_NAME}-wal")
    stamps = deque([disk.UNSETTLED], maxlen=3)  # three, since a commit can show a moment after its write
    for tick in count(1):
        time.sleep(POLL_SECONDS)
        stamps.append(disk.stamp(log))
        if tick % _TICKS_FOR_EACH_POLL == 0 or len(set(stamps)) > 1 or disk.UNSETTLED in stamps:
            yield


def notification(
    workspace: Workspace, change: RunChanged | Switched | Seen | ListChanged | Requested | Resolved
) -> tuple[str, views.Json]:
    """The protocol's method and params for a change."""
    match change:
        case Switched(session, previous, cause):
            return "modes/didSwitch", views.session(workspace, session) | {
                "previous": previous,
                "cause": cause,
            }
        case Seen(session):
            return "modes/didSeeAgent", views.session(workspace, session)
        case RunChanged(run):
            return "modes/runs/didUpdate", views.run(workspace, run)
        case ListChanged(modes):
            return "modes/didChangeList", {"workspace": views.uri(workspace.root), "modes": modes}
        case Requested(approval):
            return "modes/didRequestApproval", views.approval(approval)
        case Resolved():
            return "modes/didResolveApproval", change._asdict()

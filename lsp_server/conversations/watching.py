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

from lsp_server import store
from lsp_server.catalog.catalog import Catalog
from lsp_server.conversations import history, roster
from lsp_server.conversations.roster import ListedAgent
from lsp_server.model.approvals import Approval, Outcome
from lsp_server.model.events import Event, SwitchCause
from lsp_server.model.grants import widening
from lsp_server.model.runs import Run
from lsp_server.model.sessions import Session
from lsp_server.store.database import FILE_NAME
from lsp_server.system import disk
from lsp_server.workspace.process import POLL_SECONDS, Process
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

_TICKS_FOR_EACH_POLL = 6  # while the store is quiet. A request always looks at the files
_POLLS_SKIPPED_AT_MOST = 5  # while a file is being written


class Switched(NamedTuple):
    session: Session
    previous: str
    cause: SwitchCause


class AgentConnected(NamedTuple):
    session: Session


class ListChanged(NamedTuple):
    catalog: Catalog


class ApprovalOpened(NamedTuple):
    approval: Approval


class ApprovalEnded(NamedTuple):
    id: str
    outcome: Outcome


class MissedChanged(NamedTuple):
    """The missed requests may no longer be the same."""


class RunChanged(NamedTuple):
    run: Run


class AgentsChanged(NamedTuple):
    agents: list[ListedAgent]


class Logged(NamedTuple):
    event: Event


class ProblemFound(NamedTuple):
    problem: str


class ProblemsChanged(NamedTuple):
    """The problems of the files and the store are no longer the same. Each new one is also a `ProblemFound`."""


Change = (
    Switched
    | AgentConnected
    | AgentsChanged
    | ListChanged
    | ApprovalOpened
    | ApprovalEnded
    | MissedChanged
    | RunChanged
    | Logged
    | ProblemFound
    | ProblemsChanged
)


class Watcher:
    """Reports what changes from now on. The first poll also reports the requests and problems that there are.

    Requests, agents and the log include those of descendants or, with `everywhere`, requests and the log of all.
    """

    def __init__(self, workspace: Workspace, *, everywhere: bool = False) -> None:
        self.workspace = workspace
        self._everywhere = everywhere
        self._event = store.events.latest(workspace.database)
        self._pending = workspace.pending(everywhere=everywhere)
        opened_since = {event.details["id"] for event in self._events() if event.kind == "request"}
        self._unreported = [each for each in self._pending if each.id not in opened_since]
        self._state: State | None = None
        self._catalog = workspace.state().catalog
        self._listing = _listing(self._catalog)
        self._agents = _standing(roster.recent(workspace))
        self._missed: object = []
        self._problems: list[str] = []
        self._skipped = 0

    def poll(self, *, wait_for_saves: bool = False) -> list[Change]:
        """Return what has changed. Editors empty or move a file as they save it, which can be waited out."""
        if any(approval.workspace != self.workspace.root for approval in self._pending):
            self.workspace.pending(everywhere=self._everywhere)  # records a timeout in another workspace
        if self._state and self.workspace.is_unchanged_since(self._state):
            return []
        if wait_for_saves and self._skipped < _POLLS_SKIPPED_AT_MOST and self.workspace.is_being_written():
            self._skipped += 1
            return []
        state = self.workspace.state()
        changes = [
            *self._of_files(state),
            *map(ApprovalOpened, self._unreported),
            *self._of_events(),
            *self._of_agents(),
            *self._of_missed(state),
        ]
        self._pending = self.workspace.pending(everywhere=self._everywhere)
        self._state, self._unreported, self._skipped = state, [], 0
        return changes

    def _events(self) -> list[Event]:
        return self.workspace.events_after(self._event, everywhere=self._everywhere)

    def _of_agents(self) -> Iterator[Change]:
        agents = roster.recent(self.workspace)
        before, self._agents = self._agents, _standing(agents)
        if self._agents != before:
            yield AgentsChanged(agents)

    def _of_missed(self, state: State) -> Iterator[Change]:
        """A missed call is listed once its denial is stored, and any missed request depends on the modes."""
        database = state.database
        roots = store.approvals.roots_with_missed(database)
        if roots and not self._everywhere:
            roots &= set(store.workspaces.family(database, state.root))
        approvals = [each for root in sorted(roots) for each in store.approvals.missed(database, root)]
        before = self._missed
        self._missed = [
            (each.id, store.denials.after_approval(database, each.id), state.inputs) for each in approvals
        ]
        if self._missed != before:
            yield MissedChanged()

    def _of_files(self, state: State) -> Iterator[Change]:
        if state.catalog is not self._catalog:
            before, self._catalog, self._listing = self._listing, state.catalog, _listing(state.catalog)
            if self._listing != before:
                yield ListChanged(state.catalog)
        known, self._problems = self._problems, self.workspace.problems()
        yield from (ProblemFound(problem) for problem in self._problems if problem not in known)
        if self._problems != known:
            yield ProblemsChanged()

    def _of_events(self) -> Iterator[Change]:
        # A new store counts from the start.
        self._event = min(self._event, store.events.latest(self.workspace.database))
        told: set[ProblemFound] = set()  # many sessions can have the same one
        for event in self._events():
            self._event = event.id
            if history.is_news(self.workspace, event):
                yield Logged(event)
            change = _change_for(self.workspace.state(), event)
            if isinstance(change, ProblemFound):
                if change in told:
                    continue
                told.add(change)
            if change:
                yield change


def _listing(catalog: Catalog) -> list[object]:
    """Return all that a client is told of the listed modes."""
    return [
        (mode._replace(rules_files=()), catalog.user_keybindings.get(mode.slug, ""))
        for mode in catalog.listed
    ]


def _standing(agents: list[ListedAgent]) -> dict[str | None, object]:
    """Return all that a client is told of each agent, but when it was last seen."""
    return {
        conversation.id: (conversation._replace(last_seen=0, briefed=None, turn=0), session.deciders, files)
        for conversation, session, files in agents
    }


def _change_for(state: State, event: Event) -> Change | None:
    details = event.details
    if event.kind == "unrecorded" or (event.kind == "loosened" and not details["is_expected"]):
        return ProblemFound(details["text"])
    if event.workspace != state.root and event.kind not in ("request", "outcome"):
        return None
    match event.kind:
        case "switch" if session := _session_after(state, event):
            return Switched(session, details["previous"], details["cause"])
        case "agent" if session := state.session(event.session):
            return AgentConnected(session)
        case "request" if approval := store.approvals.get(state.database, details["id"]):
            return ApprovalOpened(approval)
        case "outcome":
            return ApprovalEnded(details["id"], details["outcome"])
        case "run" if run := store.runs.get(state.database, details["id"]):
            return RunChanged(run._replace(status=details["status"]))
        case "widened" if not details["is_expected"]:
            is_retained = details.get("is_retained", False)
            return ProblemFound(widening(details["mode"], details["gains"], is_retained=is_retained))
    return None


def _session_after(state: State, switch: Event) -> Session | None:
    """Return a session as a switch left it. By now it may have moved on."""
    slug, lost = switch.details["mode"], switch.details.get("lost")
    session = state.session(switch.session)
    if session and (session.mode.slug, session.fell_back_from) == (slug, lost):
        return session
    if mode := state.catalog.get(slug):
        seen = session.agent_seen if session else None
        return Session(switch.session, (mode,), fell_back_from=lost, agent_seen=seen)
    return None


def moments_to_poll(process: Process) -> Iterator[None]:
    """Sleep until the store has been written to, or else for half a second. One `stat` tells, in any thread."""
    log = os.path.join(process.folders.state, f"{FILE_NAME}-wal")
    stamps = deque([disk.UNSETTLED], maxlen=3)  # three, since a commit can show a moment after its write
    for tick in count(1):
        time.sleep(POLL_SECONDS)
        stamps.append(disk.stamp(log))
        if tick % _TICKS_FOR_EACH_POLL == 0 or len(set(stamps)) > 1 or disk.UNSETTLED in stamps:
            yield

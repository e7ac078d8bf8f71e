"""A workspace at one moment."""

from functools import cached_property
from typing import Unpack

from lsp_server import store
from lsp_server.model.approvals import Approval
from lsp_server.model.events import EventDetails, EventKind
from lsp_server.model.runs import SESSION_PREFIX, Run
from lsp_server.model.sessions import Session
from lsp_server.workspace.catalog import Catalog
from lsp_server.workspace.fallback import resolve
from lsp_server.workspace.process import Process
from lsp_server.workspace.sources import Sources


class State:
    """One reading of the files and the store. After any change to either, a new one is made."""

    def __init__(
        self, process: Process, root: str, revision: object, sources: Sources, catalog: Catalog
    ) -> None:
        self.process = process
        self.database = process.database
        self.root = root
        self.revision = revision  # the store's
        self.sources = sources
        self.catalog = catalog
        self.settings = catalog.settings
        self.pending: list[Approval] = store.approvals.pending(self.database, root)
        self.supervised_runs: list[Run] = store.runs.all_in(self.database, root, only_supervised=True)
        self._sessions: dict[str, Session] = {}

    @cached_property
    def waiters(self) -> dict[str, set[str]]:
        """For each pending approval, the presences of the processes that wait for it."""
        return store.approvals.waiting(self.database, self.root)

    def session(self, name: str) -> Session | None:
        """Return a session, if it exists. Each is read when it is first asked for."""
        if name not in self._sessions:
            stored = store.sessions.get(self.database, self.root, name)
            if stored is None:
                return None
            seen = store.conversations.sighting(self.database, self.root, name)
            self._sessions[name] = resolve(stored, self.catalog)._replace(
                agent_seen=seen, run=self._run_of(name)
            )
        return self._sessions[name]

    def all_sessions(self) -> list[Session]:
        names = (stored.name for stored in store.sessions.all_in(self.database, self.root))
        return [session for name in names if (session := self.session(name))]

    def log(self, session: str, kind: EventKind, **details: Unpack[EventDetails]) -> None:
        store.events.add(self.database, self.root, session, self.process.clock(), kind, details)

    def _run_of(self, name: str) -> Run | None:
        if not name.startswith(SESSION_PREFIX):
            return None
        return store.runs.get(self.database, name.removeprefix(SESSION_PREFIX))

"""A workspace at one moment."""

import os
from functools import cached_property
from typing import Unpack

from lsp_server import store
from lsp_server.catalog import deny_lists
from lsp_server.catalog.catalog import Catalog
from lsp_server.catalog.roots import Roots
from lsp_server.catalog.sources import Sources
from lsp_server.model.approvals import Approval
from lsp_server.model.builtins import BUILTINS, with_ceiling
from lsp_server.model.deny import DenySource
from lsp_server.model.events import EventDetails, EventKind
from lsp_server.model.grants import is_wider
from lsp_server.model.modes import UNKNOWN_MODE, Mode
from lsp_server.model.runs import SESSION_PREFIX, Run
from lsp_server.model.sessions import Conversation, Origin, Session, is_made_by_us
from lsp_server.store.file_changes import LastChange
from lsp_server.store.sessions import StoredSession
from lsp_server.system import checkouts, disk
from lsp_server.system.paths import is_temporary
from lsp_server.workspace.fallback import DEFAULT_MODE, resolve, under_ceilings
from lsp_server.workspace.process import Process


class State:
    """One reading of the files and the store. After any change to either, a new one is made."""

    def __init__(self, process: Process, revision: object, sources: Sources, earlier: "State | None") -> None:
        self.process = process
        self.database = process.database
        self.root = sources.lineage[0].path
        self.revision = revision  # the store's
        self.sources = sources
        self.lineage = sources.lineage
        self.settings = sources.settings
        self.birth = checkouts.birth(self.root)
        self.catalog: Catalog = Catalog(self.database, sources)
        if earlier and earlier.catalog.version == self.catalog.version:
            self.catalog = earlier.catalog  # with the modes that it has fetched
        self.parent: State | None = None
        if len(sources.lineage) > 1:
            self.parent = State(process, revision, sources.of_parent(), earlier and earlier.parent)
        self.pending: list[Approval] = store.approvals.pending(self.database, self.root)
        self.supervised_runs: list[Run] = store.runs.all_in(self.database, self.root, only_supervised=True)
        self._sessions: dict[str, Session] = {}

    @cached_property
    def waiters(self) -> dict[str, set[str]]:
        """For each pending approval, the presences of the processes that wait for it."""
        return store.approvals.waiting(self.database, self.root)

    @cached_property
    def roots(self) -> Roots:
        return Roots(self.database, self.process.folders.home)

    @cached_property
    def file_changes(self) -> list[LastChange]:
        return store.file_changes.of_paths(self.database, self.sources.stamps)

    @cached_property
    def deny_sources(self) -> tuple[DenySource, ...]:
        """The `deny` lists that hold in every mode."""
        return deny_lists.for_every_mode(self.sources, self.file_changes, self.process.folders)

    @property
    def checkouts(self) -> set[str]:
        """The roots of this workspace and of its ancestors, and all their worktrees."""
        roots = [root.path for root in self.lineage]
        tops = set(filter(None, map(checkouts.checkout_holding, roots)))
        return {*roots, *(worktree for top in tops for worktree in checkouts.worktrees_of(top))}

    @property
    def kept_folders(self) -> list[str]:
        """The folders that hold somebody's work or our own files, and so are not temporary, wherever they lie."""
        folders = self.process.folders
        others = store.workspaces.with_sessions(self.database)
        projects = [root for root in others if is_temporary(root, kept=()) and os.path.isdir(root)]
        return [*self.checkouts, *projects, folders.config, folders.state]

    @cached_property
    def identity(self) -> str | None:
        return checkouts.identity(self.root)

    @property
    def inputs(self) -> str:
        """A digest of all that the sessions' modes depend on, besides what was picked here."""
        switches = [store.workspaces.switches(self.database, root.path) for root in self.lineage[1:]]
        return disk.digest(ascii((self.catalog.inputs, switches, self.identity, self.birth)).encode())

    def session(self, name: str) -> Session | None:
        """Return a session, if it exists. Each is read when it is first asked for."""
        if name not in self._sessions:
            stored = store.sessions.get(self.database, self.root, name)
            if stored is None:
                return None
            seen = store.conversations.sighting(self.database, self.root, name)
            self._sessions[name] = self.in_force(stored)._replace(agent_seen=seen, run=self.run_of(name))
        return self._sessions[name]

    def session_or_new(self, name: str) -> Session:
        """Return a session or, if there is none, the one that would begin. Nothing is stored."""
        return self.session(name) or self.in_force(self.new_session(name))

    def narrowed_for(self, conversation: str | None, session: Session) -> Session:
        """Return a session as it holds for one conversation. A subagent has the limits of its origins too."""
        found = store.conversations.get(self.database, conversation) if conversation else None
        return self.narrowed_by(found, session) if found else session

    def narrowed_by(self, subagent: Conversation, session: Session) -> Session:
        limits = [mode for origin in reversed(subagent.origins) for mode in self._limits_from(origin)]
        is_typed = any(origin.mode for origin in subagent.origins)
        if not (is_typed or (limits and is_wider(session.deciders, limits))):
            return session
        return session._replace(
            deciders=tuple(dict.fromkeys((*limits, *session.deciders))), subagent=subagent.id
        )

    def _limits_from(self, origin: Origin) -> tuple[Mode, ...]:
        """Return the mode that a subagent's type names, then its parent's. If either is gone, it can only read."""
        own: tuple[Mode, ...] = ()
        if origin.mode:
            mode = self.catalog.get(origin.mode)
            own = with_ceiling(mode) if mode and not mode.unavailable else (BUILTINS["chat"],)
        parent = store.conversations.get(self.database, origin.parent)
        if parent is None:
            return (*own, BUILTINS["chat"])
        stored = store.sessions.get(self.database, parent.workspace, parent.session_in_force)
        session = self.in_force(stored or self.new_session(parent.session_in_force))
        return (*own, *self.narrowed_by(parent, session).deciders)

    def new_session(self, name: str) -> StoredSession:
        """Return a session as it begins. If it might have had limits that are lost, it can only read."""
        is_lost = self.database.was_lost or is_made_by_us(name) or self.run_of(name) is not None
        return StoredSession(name, UNKNOWN_MODE if is_lost else DEFAULT_MODE, last_mode=None)

    def in_force(self, stored: StoredSession) -> Session:
        """Return the session in force. Until its mode is picked here, it follows the parent's."""
        parent = self.parent
        if parent is None or stored.picked_at is not None:
            return resolve(stored, self.catalog)
        followed = parent.session_or_new(stored.name)
        session = Session(
            stored.name,
            (*followed.deciders, *self._own_limits(followed)),
            fell_back_from=followed.fell_back_from,
            widened=followed.widened,
            inherited_from=parent.root,
            picked_in=followed.picked_in or parent.root,
            retained=followed.retained,
        )
        return under_ceilings(session, stored.ceilings)

    def log(self, session: str, kind: EventKind, **details: Unpack[EventDetails]) -> int:
        """Add an event to the history, and return its id."""
        return store.events.add(self.database, self.root, session, self.process.clock(), kind, details)

    def _own_limits(self, followed: Session) -> tuple[Mode, ...]:
        """Return a nested project's override of the built-in that it follows. That holds whoever picked the mode."""
        slug = followed.mode.slug
        own = self.catalog.get(slug) if slug in BUILTINS and not self.lineage[0].is_worktree else None
        if own is None or not self.catalog.is_own(own):
            return ()
        return (BUILTINS["chat"],) if own.unavailable else with_ceiling(own)

    def run_of(self, name: str) -> Run | None:
        if not name.startswith(SESSION_PREFIX):
            return None
        return store.runs.get(self.database, name.removeprefix(SESSION_PREFIX))

"""What one process shares between the workspaces that it opens."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.store.database import BUSY_SECONDS, Database, Unavailable
from lsp_server.system.folders import Folders
from lsp_server.system.locks import Presence
from lsp_server.system.matcher import Matcher
from lsp_server.workspace.roots import find_root
from lsp_server.workspace.workspace import Workspace

Result = TypeVar("Result")


class Host:
    def __init__(
        self,
        folders: Folders | None = None,
        clock: Callable[[], float] = time.time,
        *,
        as_copy: bool = False,
        busy_seconds: float = BUSY_SECONDS,
    ) -> None:
        self.folders = folders or Folders.from_environment()
        self.clock = clock
        self.uptime = time.monotonic  # the same in every process
        self.matcher = Matcher()
        self.presence = Presence(self.folders.state)
        self._open = partial(Database, self.folders.state, as_copy=as_copy, busy_seconds=busy_seconds)
        self._database: Database | None = None
        self._workspaces: dict[str, Workspace] = {}

    @property
    def database(self) -> Database:
        """Opened on first use, so that a store which cannot be opened fails a request, not the process."""
        if self._database is None:
            self._database = self._open()
        return self._database

    @property
    def writes(self) -> int:
        """Grows whenever this process changes the store."""
        return self._database.writes if self._database else 0

    def workspace(self, folder: str) -> Workspace:
        """The workspace that `folder` belongs to."""
        return self.workspace_at(find_root(folder) if os.path.isdir(folder) else folder)

    def workspace_at(self, root: str) -> Workspace:
        if not os.path.isdir(root):
            raise Refusal("unknown-workspace", f"{quoted(root)} is not a folder.")
        if root not in self._workspaces:
            self._workspaces[root] = Workspace(self, root)
        return self._workspaces[root]

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_: object) -> None:
        self.matcher.close()
        self.presence.close()
        if self._database is not None:
            self._database.close()


def even_if_unwritable(read: Callable[[Host], Result], busy_seconds: float = BUSY_SECONDS) -> Result:
    """Reading keeps the store up to date, but does not need to. A sandbox may make the folder read-only."""
    try:
        with Host(busy_seconds=busy_seconds) as host:
            return read(host)
    except Unavailable:
        with Host(as_copy=True) as host:
            return read(host)

"""What one process shares between the workspaces that it opens."""

import time
from collections.abc import Callable
from functools import partial

from lsp_server.store.database import BUSY_SECONDS, Database
from lsp_server.system.editors import Editors
from lsp_server.system.folders import Folders
from lsp_server.system.locks import Presence
from lsp_server.system.matcher import Matcher

POLL_SECONDS = 0.09  # as slow as the aim allows: that another process sees a switch within 100 ms


class Process:
    """With `read_only` it works on a copy of the store, in memory."""

    def __init__(
        self,
        folders: Folders | None = None,
        clock: Callable[[], float] = time.time,
        *,
        read_only: bool = False,
        busy_seconds: float = BUSY_SECONDS,
    ) -> None:
        self.folders = folders or Folders.from_environment()
        self.clock = clock
        self.uptime = time.monotonic  # the same in every process
        self.is_read_only = read_only
        self.matcher = Matcher()
        self.presence = Presence(self.folders.state)
        self.editors = Editors(self.folders.editors, self.presence, clock)
        self._open = partial(Database, self.folders.state, as_copy=read_only, busy_seconds=busy_seconds)
        self._database: Database | None = None

    @property
    def database(self) -> Database:
        """The store. It is opened on first use, so that a failure fails a request and not the process."""
        if self._database is None:
            self._database = self._open()
        return self._database

    @property
    def store_path(self) -> str:
        return self.database.path

    @property
    def found_damage(self) -> bool:
        """Whether this very process has found the store damaged or gone."""
        return self.database.found_damage

    @property
    def writes(self) -> int:
        """A number that grows whenever this process changes the store."""
        return self._database.writes if self._database else 0

    def close(self) -> None:
        self.matcher.close()
        self.presence.close()
        if self._database is not None:
            self._database.close()

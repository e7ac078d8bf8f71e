"""Opening workspaces. Every front end starts here."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from lsp_server.catalog.roots import Roots
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.store.database import BUSY_SECONDS, StoreUnavailable
from lsp_server.workspace.process import Process
from lsp_server.workspace.workspace import Workspace

T = TypeVar("T")


class Host(Process):
    """A process, with the workspaces that it has opened."""

    @cached_property
    def _workspaces(self) -> dict[str, Workspace]:
        return {}

    def workspace(self, folder: str) -> Workspace:
        """Return the workspace that `folder` belongs to."""
        if not os.path.isdir(folder):
            return self.workspace_at(folder)
        return self.workspace_at(Roots(self.database, self.folders.home).of_folder(folder))

    def workspace_at(self, root: str) -> Workspace:
        if not os.path.isdir(root):
            raise Refusal("unknown-workspace", f"{quoted(root)} is not a folder.")
        lineage = Roots(self.database, self.folders.home).lineage_of(root)
        if root not in self._workspaces:
            self._workspaces[root] = Workspace(self, lineage, self.workspace_at)
        self._workspaces[root].lineage = lineage
        return self._workspaces[root]

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def even_if_unwritable(read: Callable[[Host], T], busy_seconds: float = BUSY_SECONDS) -> T:
    """Call `read` on the store or, if that cannot be written, on a copy. A sandbox may make it read-only."""
    try:
        with Host(busy_seconds=busy_seconds) as host:
            return read(host)
    except StoreUnavailable:
        with Host(read_only=True) as host:
            return read(host)

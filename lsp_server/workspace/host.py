"""Opening workspaces. Every front end starts here."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

from lsp_server import store
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.store.database import BUSY_SECONDS, StoreUnavailable
from lsp_server.system.checkouts import upward
from lsp_server.system.paths import native
from lsp_server.workspace.process import Process
from lsp_server.workspace.roots import find_root, lineage_of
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
        root = find_root(folder)
        # A folder in which a mode was picked stays a workspace, even once its modes file has gone.
        for each in upward(os.path.realpath(native(folder))):
            if each == root or store.workspaces.has_picked_session(self.database, each):
                return self.workspace_at(each)
        return self.workspace_at(root)

    def workspace_at(self, root: str) -> Workspace:
        if not os.path.isdir(root):
            raise Refusal("unknown-workspace", f"{quoted(root)} is not a folder.")
        lineage = lineage_of(root, self.folders.home)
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

"""The folders that the editor has open, and the workspace that each belongs to."""

import os
from collections import deque
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.uris import from_fs_path, to_fs_path

from lsp_server.approvals import requests
from lsp_server.catalog.roots import find_root, is_root
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.system.checkouts import upward
from lsp_server.system.paths import is_within, native, uri_of
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

_VISITED_KEPT = 8


def path_of(uri: str) -> str | None:
    """Return the path that a `file:` URI names."""
    try:
        # pygls would replace the bytes of a name that is not UTF-8, so the escapes are kept from it.
        escaped = to_fs_path(uri.replace("%", "%25"))
    except ValueError:
        return None
    path = unquote(escaped or "", errors="surrogateescape")
    return native(path) if path and "\0" not in path else None


def folder_uris(params: types.InitializeParams) -> list[str]:
    """Return the folders that an editor starts with. An older one names only a root."""
    if params.workspace_folders:
        return [folder.uri for folder in params.workspace_folders]
    if params.root_uri:
        return [params.root_uri]
    if params.root_path:
        return [from_fs_path(params.root_path) or ""]
    return []


def require_readable_uris(params: types.InitializeParams) -> None:
    """Refuse a folder that is no URI. The default folder would stand in for it, with another workspace's mode."""
    for uri in folder_uris(params):
        try:
            uri.encode()
            urlsplit(uri)
        except ValueError as error:
            raise JsonRpcInvalidParams(f"{quoted(uri)} is not a URI: {error}") from None


class OpenFolders:
    """A folder's workspace is looked up each time, so a new `.roomodes` counts here as it does elsewhere."""

    def __init__(self, host: Host, default: str) -> None:
        self._host = host
        self._default = default
        self._paths: list[str] = []
        self._visited: deque[str] = deque(maxlen=_VISITED_KEPT)  # roots of descendants that the client shows
        self._foreign: list[str] = []  # URIs that name no folder here, of which the user has yet to hear

    @property
    def paths(self) -> list[str]:
        return self._paths or [self._default]

    def change(self, added: Sequence[str], removed: Sequence[str] = ()) -> None:
        gone = {path_of(uri) for uri in removed}
        kept = [path for path in self._paths if path not in gone]
        self._paths = list(dict.fromkeys([*kept, *filter(None, map(path_of, added))]))
        self._foreign += [uri for uri in added if path_of(uri) is None]

    def take_notices(self) -> list[str]:
        """Say, once, which of the editor's folders have no mode, and whose mode is shown instead."""
        foreign, self._foreign = self._foreign, []
        return [
            f"{quoted(uri)} is not a folder on this machine, so it has no mode. "
            f"The mode shown is that of {find_root(self.paths[0])}."
            for uri in foreign
        ]

    def named(self, uri: str | None) -> Workspace:
        """Return the workspace that a request names, or else the first."""
        if uri is None:
            return self._host.workspace(self.paths[0])
        path = path_of(uri)
        if workspace := path and self._open_workspace(path):
            return workspace
        raise Refusal("unknown-workspace", f"{quoted(uri)} is not one of the editor's workspace folders.")

    def visit(self, workspace: Workspace) -> None:
        """Follow a workspace from now on, since the client shows its mode."""
        if workspace not in self.workspaces():
            self._visited.append(workspace.root)

    def as_argument(self, workspace: Workspace) -> list[str]:
        """Return the last argument of a command for `workspace`. The first workspace needs none."""
        return [] if workspace is self.named(None) else [uri_of(workspace.root)]

    def with_approval(self, id: str) -> Workspace:
        """Return the workspace that knows an approval's id, so that an answer need not name it."""
        for workspace in self.workspaces():
            if requests.find(workspace, id):
                return workspace
        return self.named(None)

    def holding(self, uri: str, default: str | None = None) -> Workspace:
        """Return the workspace that holds a document. For one outside the editor's, return that of `default`."""
        folder = next(filter(os.path.isdir, upward(os.path.dirname(path_of(uri) or ""))), None)
        return (self._open_workspace(folder) if folder else None) or self.named(default)

    def around(self, workspace: Workspace) -> Workspace:
        """Return the outermost of the editor's workspaces that `workspace` descends from."""
        opened = [each for each in self._opened() if workspace.descends_from(each.root)]
        return min(opened, key=lambda each: len(each.lineage), default=workspace)

    def workspaces(self) -> list[Workspace]:
        """Return the workspaces of the editor's folders, and the descendants of those that it has shown."""
        visited = filter(None, map(self._open_workspace, self._visited))
        return list(dict.fromkeys([*self._opened(), *visited]))

    def _opened(self) -> list[Workspace]:
        return [self._host.workspace(path) for path in self.paths if os.path.isdir(path)]

    def _open_workspace(self, folder: str) -> Workspace | None:
        """Return a folder's workspace, if that is one of the editor's or descends from one."""
        if not os.path.isdir(folder):
            return None
        real = os.path.realpath(folder)
        for opened in self._opened():
            if is_within(real, opened.root):
                # A folder with no repository and no modes file has no root of its own to give a subfolder.
                found = self._host.workspace(real)
                return found if is_root(found.root) or found.descends_from(opened.root) else opened
        worktree = self._host.workspace(real)
        return worktree if any(worktree.descends_from(opened.root) for opened in self._opened()) else None

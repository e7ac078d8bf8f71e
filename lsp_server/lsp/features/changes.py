"""The requests about what agents have changed, and about undoing that."""

from lsp_server.changes import alerts, listing, selecting, undoing
from lsp_server.changes.diffs import Differ
from lsp_server.changes.selecting import Wanted
from lsp_server.lsp.folders import path_of
from lsp_server.lsp.server import ModesServer
from lsp_server.protocol import change_views
from lsp_server.protocol.params import ChangedFileParams, ChangesParams, KeepParams, Params, UndoParams
from lsp_server.protocol.results import ChangesView, MessageView, UndoView, VersionsView, WarningsView
from lsp_server.workspace.workspace import Workspace


def register(server: ModesServer) -> None:
    @server.request("modes/changes")
    def changes(workspace: Workspace, params: ChangesParams) -> ChangesView:
        return change_views.changes(workspace, listing.listed(workspace, params.agent))

    @server.request("modes/changes/file")
    def file(workspace: Workspace, params: ChangedFileParams) -> VersionsView:
        changed = selecting.one_file(workspace, params.agent, _as_path(params.path), params.turn)
        before, after = Differ(workspace, server.session_of(params)).versions(changed)
        return {"before": before, "after": after}

    @server.request("modes/warnings")
    def warnings(workspace: Workspace, params: Params) -> WarningsView:
        return change_views.warnings(workspace)

    @server.request("modes/undo")
    async def undo(workspace: Workspace, params: UndoParams) -> UndoView:
        wanted = Wanted(
            agent=params.agent,
            paths=[_as_path(path) for path in params.paths or ()],
            turn=params.turn,
            is_all=bool(params.all),
            warning=params.warning,
            is_redo=bool(params.redo),
        )
        return change_views.undone(await undoing.undo(workspace, wanted, is_dry_run=bool(params.dry_run)))

    @server.request("modes/keep")
    def keep(workspace: Workspace, params: KeepParams) -> MessageView:
        return {"message": alerts.keep(workspace, params.warning)}


def _as_path(path_or_uri: str) -> str:
    return (path_of(path_or_uri) if path_or_uri.startswith("file:") else None) or path_or_uri

"""Converting agents' changes, and undos, to what clients show."""

from collections.abc import Iterable

from lsp_server.changes import alerts, listing
from lsp_server.changes.listing import ChangedFile
from lsp_server.changes.undoing import Undone
from lsp_server.protocol.results import ChangesView, ChangeView, UndoView, WarningsView, WarningView
from lsp_server.protocol.times import timestamp
from lsp_server.system.paths import uri_of
from lsp_server.workspace.workspace import Workspace


def changes(workspace: Workspace, files: Iterable[ChangedFile]) -> ChangesView:
    return {
        "changes": list(map(_change, files)),
        "gaps": listing.gaps(workspace),
        **warnings(workspace),
    }


def warnings(workspace: Workspace) -> WarningsView:
    return {"warnings": list(map(_warning, alerts.unanswered(workspace)))}


def undone(result: Undone) -> UndoView:
    return {
        "files": [{"path": file.path, "change": file.kind} for file in result.files],
        "left": [file.path for file in (*result.selection.unsure, *result.selection.unkept)],
        "message": result.message,
    }


def _change(file: ChangedFile) -> ChangeView:
    return {
        "agent": file.last.agent,
        "turn": file.last.turn,
        "path": file.path,
        "uri": uri_of(file.file),
        "change": file.kind,
        "at": timestamp(file.last.at),
        "sure": file.is_sure,
        "breach": file.is_breach,
    }


def _warning(alert: alerts.Alert) -> WarningView:
    event = alert.event
    return {
        "id": str(event.id),
        "workspace": uri_of(event.workspace),
        "agent": event.details["agent"],
        "text": alert.text,
    }

"""What happened, in order. Each process follows this table to learn what the others did."""

import json

from lsp_server.model.events import Event, EventDetails, EventKind
from lsp_server.store.database import Database

_KEPT = 5_000


def add(
    database: Database, workspace: str, session: str, at: float, kind: EventKind, details: EventDetails
) -> None:
    query = "INSERT INTO events (workspace, session, at, kind, details) VALUES (?, ?, ?, ?, ?)"
    database.rows(query, workspace, session, at, kind, json.dumps(details))
    database.rows("DELETE FROM events WHERE id <= last_insert_rowid() - ?", _KEPT)


def latest(database: Database) -> int:
    return int(database.row("SELECT coalesce(max(id), 0) FROM events")[0])


def after(database: Database, workspace: str, id: int) -> list[Event]:
    query = "SELECT id, session, at, kind, details FROM events WHERE id > ? AND workspace = ? ORDER BY id"
    return [Event(*row)._replace(details=json.loads(row[-1])) for row in database.rows(query, id, workspace)]

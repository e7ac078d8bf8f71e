"""What happened, in order. Each process follows this table to learn what the others did."""

import json
from collections.abc import Collection

from lsp_server.model.events import Event, EventDetails, EventKind
from lsp_server.store.database import Database, as_path

_KEPT = 5_000  # of passed calls, and as many of all other kinds, so that the first crowd out nothing
_PRUNED_EVERY = 100  # events


def add(
    database: Database, workspace: str, session: str, at: float, kind: EventKind, details: EventDetails
) -> int:
    """Add an event, and return its id."""
    query = "INSERT INTO events (workspace, session, at, kind, details) VALUES (?, ?, ?, ?, ?)"
    database.rows(query, workspace, session, at, kind, json.dumps(details))
    id = latest(database)
    if id % _PRUNED_EVERY == 0:
        for sort in ("kind = 'call'", "kind != 'call'"):
            oldest = f"SELECT id FROM events WHERE {sort} ORDER BY id DESC LIMIT 1 OFFSET ?"
            database.rows(f"DELETE FROM events WHERE {sort} AND id <= ({oldest})", _KEPT)
    return id


def recent_with_call(database: Database, call: str) -> int | None:
    query = "SELECT id FROM events WHERE id > (SELECT max(id) FROM events) - 50 AND instr(details, ?)"
    row = database.row(query, call)
    return int(row[0]) if row else None


def latest(database: Database) -> int:
    return int(database.row("SELECT coalesce(max(id), 0) FROM events")[0])


def after(database: Database, workspaces: Collection[str], id: int) -> list[Event]:
    among = ", ".join("?" * len(workspaces))
    query = f"SELECT id, workspace, session, at, kind, details FROM events WHERE id > ? AND workspace IN ({among})"
    return [
        Event(id, as_path(workspace), session, at, kind, json.loads(details))
        for id, workspace, session, at, kind, details in database.rows(
            f"{query} ORDER BY id", id, *workspaces
        )
    ]

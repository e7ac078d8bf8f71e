"""What happened, in order. Each process follows this table to learn what the others did."""

import json
from collections.abc import Collection

from lsp_server.model.events import CallResult, Event, EventDetails, EventKind
from lsp_server.store.database import Database, as_path

_KEPT = 5_000  # of passed calls, and as many of all other kinds, so that the first crowd out nothing
_PRUNED_EVERY = 100  # events


def add(
    database: Database, workspace: str, session: str, at: float, kind: EventKind, details: EventDetails
) -> int:
    """Add an event, and return its id."""
    query = "INSERT INTO events (workspace, session, at, kind, details, visited) VALUES (?, ?, ?, ?, ?, ?)"
    database.rows(query, workspace, session, at, kind, json.dumps(details), details.get("visited"))
    id = latest(database)
    if id % _PRUNED_EVERY == 0:
        for sort in ("kind = 'call'", "kind != 'call'"):
            oldest = f"SELECT id FROM events WHERE {sort} ORDER BY id DESC LIMIT 1 OFFSET ?"
            database.rows(f"DELETE FROM events WHERE {sort} AND id <= ({oldest})", _KEPT)
    return id


def await_result(database: Database, id: int, call: str) -> None:
    database.rows("UPDATE events SET awaited = ? WHERE id = ?", call, id)


def note_result(database: Database, call: str, result: CallResult, exit_code: int | None) -> None:
    """Add a result to the latest event that awaits it."""
    details = "json_set(details, '$.result', ?, '$.exit_code', ?)"
    latest = "SELECT max(id) FROM events WHERE awaited = ?"
    query = f"UPDATE events SET details = {details}, awaited = NULL WHERE id = ({latest})"
    database.rows(query, result, exit_code, call)


def note_not_run(database: Database, conversation: str) -> None:
    """Mark the calls of which an agent has reported no result. One that comes late still counts."""
    details = "json_set(details, '$.result', 'not-run')"
    where = "awaited IS NOT NULL AND json_extract(details, '$.agent') = ?"
    database.rows(f"UPDATE events SET details = {details} WHERE {where}", conversation)


def latest(database: Database) -> int:
    return int(database.row("SELECT coalesce(max(id), 0) FROM events")[0])


def get(database: Database, id: int) -> Event | None:
    return next(iter(_where(database, "id = ?", id)), None)


def after(database: Database, workspaces: Collection[str], id: int) -> list[Event]:
    """Return the later events of some workspaces, and those of others' agents that have touched their files."""
    among = ", ".join("?" * len(workspaces))
    where = f"id > ? AND (workspace IN ({among}) OR visited IN ({among}))"
    return _where(database, where, id, *workspaces, *workspaces)


def _where(database: Database, condition: str, *values: object) -> list[Event]:
    query = f"SELECT id, workspace, session, at, kind, details FROM events WHERE {condition} ORDER BY id"
    return [
        Event(id, as_path(workspace), session, at, kind, json.loads(details))
        for id, workspace, session, at, kind, details in database.rows(query, *values)
    ]


def commands_between(database: Database, start: float, end: float) -> list[str]:
    """Return the commands that agents were allowed to run in a span of time, in any workspace."""
    where = "kind = 'call' AND at BETWEEN ? AND ?"
    rows = database.rows(f"SELECT json_extract(details, '$.command') FROM events WHERE {where}", start, end)
    return [command for (command,) in rows if command]


def erase_text(database: Database) -> None:
    """Take the paths, commands and reasons out of every logged call."""
    erased = "json_set(json_remove(details, '$.paths', '$.command', '$.server'), '$.reason', '')"
    where = "kind IN ('call', 'denial') AND json_type(details, '$.paths') IS NOT NULL"
    database.rows(f"UPDATE events SET details = {erased} WHERE {where}")
    database.rows("DELETE FROM events WHERE kind IN ('breach', 'discard', 'undo', 'unrecorded')")

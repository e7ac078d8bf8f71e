"""What happened, in order. Each process follows this table to learn what the others did."""

import json
from typing import Any, Literal, NamedTuple

from lsp_server.store.database import Database

Kind = Literal["switch", "request", "outcome", "denial", "widened", "agent", "run"]

_KEPT = 5_000


class Event(NamedTuple):
    id: int
    session: str
    at: float
    kind: Kind
    details: dict[str, Any]


def add(database: Database, workspace: str, session: str, at: float, kind: Kind, **details: object) -> None:
    query = "INSERT INTO events (workspace, session, at, kind, details) VALUES (?, ?, ?, ?, ?)"
    database.rows(query, workspace, session, at, kind, json.dumps(details))
    database.rows("DELETE FROM events WHERE id <= last_insert_rowid() - ?", _KEPT)


def latest(database: Database, before: float = float("inf")) -> int:
    row = database.row("SELECT id FROM events WHERE at < ? ORDER BY id DESC LIMIT 1", before)
    return int(row[0]) if row else 0


def after(database: Database, workspace: str, id: int) -> list[Event]:
    query = "SELECT id, session, at, kind, details FROM events WHERE id > ? AND workspace = ? ORDER BY id"
    return [Event(*row)._replace(details=json.loads(row[-1])) for row in database.rows(query, id, workspace)]

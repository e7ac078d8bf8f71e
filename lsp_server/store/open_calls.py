"""The calls that may be changing files right now."""

import json

from lsp_server.model.changes import OpenCall
from lsp_server.store.database import Database


def put(database: Database, call: OpenCall) -> None:
    database.rows("REPLACE INTO open_calls VALUES (?, ?, ?)", call.key, call.at, json.dumps(call._asdict()))


def oldest_first(database: Database) -> list[OpenCall]:
    rows = database.rows("SELECT data FROM open_calls ORDER BY at, rowid")
    return [OpenCall(**json.loads(data)) for (data,) in rows]


def remove(database: Database, call: OpenCall) -> bool:
    """Return whether the call was still open. Two of our hooks may hear of one result."""
    before = database.writes
    database.rows("DELETE FROM open_calls WHERE key = ?", call.key)
    return database.writes != before


def forget_before(database: Database, time: float) -> None:
    database.rows("DELETE FROM open_calls WHERE at < ?", time)

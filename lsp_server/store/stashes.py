"""Which agent made each of Git's stashes."""

from lsp_server.model.changes import OpenCall
from lsp_server.store.database import Database


def claim(database: Database, id: str, call: OpenCall) -> None:
    database.rows("INSERT OR IGNORE INTO stashes VALUES (?, ?, ?, ?)", id, call.owner, call.key, call.at)


def owner_of(database: Database, id: str) -> str | None:
    row = database.row("SELECT owner FROM stashes WHERE id = ?", id)
    return str(row[0]) if row else None


def call_of(database: Database, id: str) -> str | None:
    row = database.row("SELECT call FROM stashes WHERE id = ?", id)
    return str(row[0]) if row else None


def forget_before(database: Database, time: float) -> None:
    database.rows("DELETE FROM stashes WHERE at < ?", time)

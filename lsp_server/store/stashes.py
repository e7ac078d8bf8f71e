"""Which agent made each of Git's stashes."""

from lsp_server.store.database import Database


def claim(database: Database, id: str, owner: str, at: float) -> None:
    database.rows("INSERT OR IGNORE INTO stashes VALUES (?, ?, ?)", id, owner, at)


def owner_of(database: Database, id: str) -> str | None:
    row = database.row("SELECT owner FROM stashes WHERE id = ?", id)
    return str(row[0]) if row else None


def forget_before(database: Database, time: float) -> None:
    database.rows("DELETE FROM stashes WHERE at < ?", time)

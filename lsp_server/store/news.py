"""What each agent is to be told at its next call."""

from lsp_server.store.database import Database


def add(database: Database, conversation: str, text: str, at: float) -> None:
    database.rows("INSERT INTO news VALUES (?, ?, ?)", conversation, text, at)


def take(database: Database, conversation: str) -> list[str]:
    """Return an agent's news, and forget it. Nothing is written if there is none."""
    query = "SELECT text FROM news WHERE conversation = ? ORDER BY rowid"
    if not database.rows(query, conversation):
        return []
    with database.writing():
        texts = [text for (text,) in database.rows(query, conversation)]
        database.rows("DELETE FROM news WHERE conversation = ?", conversation)
    return list(dict.fromkeys(texts))


def forget_before(database: Database, time: float) -> None:
    database.rows("DELETE FROM news WHERE at < ?", time)

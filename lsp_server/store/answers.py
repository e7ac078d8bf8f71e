"""What the user answered about a call, kept briefly for our other hooks that see the same call."""

from typing import NamedTuple

from lsp_server.store.database import Database


class SharedAnswer(NamedTuple):
    call: str  # a digest of the call, and of the agent's id for it
    answer: str  # the id of an approval, or of the denial that an exception lifts
    hooks: tuple[str, ...]  # those that have had it
    expires_at: float


def get(database: Database, call: str, now: float) -> SharedAnswer | None:
    database.rows("DELETE FROM answers WHERE expires_at < ?", now)
    row = database.row("SELECT answer, hooks, expires_at FROM answers WHERE call = ?", call)
    return SharedAnswer(call, row[0], tuple(row[1].split()), row[2]) if row else None


def put(database: Database, shared: SharedAnswer) -> None:
    database.insert("answers", shared._asdict() | {"hooks": " ".join(shared.hooks)}, or_replace=True)


def expire_by(database: Database, answer: str, time: float) -> None:
    database.rows("UPDATE answers SET expires_at = min(expires_at, ?) WHERE answer = ?", time, answer)

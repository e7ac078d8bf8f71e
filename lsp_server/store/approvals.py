"""Requests put to the user, and who is waiting for each."""

import json
from typing import Any

from lsp_server.model.approvals import Approval, Outcome, Preview
from lsp_server.store.database import Database, as_path

_KEPT = 1_000  # ended approvals, so that a late answer can be told how one ended


_COLUMNS = ", ".join(Approval._fields)


def get(database: Database, id: str) -> Approval | None:
    row = database.row(f"SELECT {_COLUMNS} FROM approvals WHERE id = ?", id)
    return _approval(row) if row else None


def roots_with_pending(database: Database) -> set[str]:
    return set(database.paths("SELECT workspace FROM approvals WHERE outcome IS NULL"))


def pending(database: Database, workspace: str) -> list[Approval]:
    query = f"SELECT {_COLUMNS} FROM approvals WHERE workspace = ? AND outcome IS NULL ORDER BY rowid"
    return [_approval(row) for row in database.rows(query, workspace)]


def roots_with_missed(database: Database) -> set[str]:
    return set(database.paths("SELECT workspace FROM approvals WHERE is_missed"))


def missed(database: Database, workspace: str) -> list[Approval]:
    query = f"SELECT {_COLUMNS} FROM approvals WHERE workspace = ? AND is_missed ORDER BY rowid"
    return [_approval(row) for row in database.rows(query, workspace)]


def close_missed(database: Database, id: str) -> None:
    database.rows("UPDATE approvals SET is_missed = 0 WHERE id = ?", id)


def add(database: Database, approval: Approval) -> None:
    database.insert("approvals", approval._asdict())
    query = "DELETE FROM approvals WHERE outcome IS NOT NULL AND rowid <= last_insert_rowid() - ?"
    database.rows(query, _KEPT)


def end(database: Database, id: str, outcome: Outcome, *, keep_text: bool) -> None:
    query = "UPDATE approvals SET outcome = ?, is_missed = ?, preview = NULL WHERE id = ?"
    database.rows(query, outcome, outcome == "timeout", id)
    database.rows("DELETE FROM waiters WHERE approval = ?", id)
    if not keep_text:
        database.purge_on_commit()
        erase_text(database)


def erase_text(database: Database) -> None:
    """Take the words out of every approval that has ended."""
    where = "outcome IS NOT NULL AND title != ''"
    database.rows(f"UPDATE approvals SET title = '', reason = '', grants = '[]', server = NULL WHERE {where}")


def add_waiter(database: Database, id: str, presence: str) -> int:
    database.rows("INSERT INTO waiters (approval, presence) VALUES (?, ?)", id, presence)
    return int(database.row("SELECT last_insert_rowid()")[0])


def remove_waiter(database: Database, waiter: int) -> None:
    database.rows("DELETE FROM waiters WHERE id = ?", waiter)


def waiting(database: Database, workspace: str) -> dict[str, set[str]]:
    """Return the presences that wait for each approval."""
    query = "SELECT approval, presence FROM waiters JOIN approvals a ON a.id = approval WHERE workspace = ?"
    found: dict[str, set[str]] = {}
    for id, presence in database.rows(query, workspace):
        found.setdefault(id, set()).add(presence)
    return found


def _approval(row: Any) -> Approval:
    columns = dict(zip(Approval._fields, row, strict=True))
    return Approval(*row)._replace(
        workspace=as_path(columns["workspace"]),
        grants=tuple(json.loads(columns["grants"])),
        others=tuple(json.loads(columns["others"])),
        preview=as_preview(columns["preview"]),
        is_missed=bool(columns["is_missed"]),
        visited=columns["visited"] and as_path(columns["visited"]),
    )


def as_preview(stored: str | None) -> Preview | None:
    return Preview(*json.loads(stored)) if stored else None

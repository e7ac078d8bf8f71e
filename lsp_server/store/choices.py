"""What the user chose for a mode: trust, auto-run and keybindings."""

import json
from typing import Any, Literal

from lsp_server.store.database import Database

ChoiceKind = Literal["trust", "auto-run", "keybinding"]
EVERYWHERE = ""


def get(database: Database, kind: ChoiceKind, workspace: str, slug: str) -> Any:
    query = "SELECT value FROM choices WHERE kind = ? AND workspace = ? AND slug = ?"
    row = database.row(query, kind, workspace, slug)
    return row and json.loads(row[0])


def all_of(database: Database, kind: ChoiceKind, workspace: str) -> list[tuple[str, Any]]:
    """Return the slugs and values that hold in a workspace, oldest first."""
    query = "SELECT slug, value FROM choices WHERE kind = ? AND workspace IN (?, ?) ORDER BY id"
    return [(slug, json.loads(value)) for slug, value in database.rows(query, kind, workspace, EVERYWHERE)]


def put(database: Database, kind: ChoiceKind, workspace: str, slug: str, value: object) -> None:
    query = "REPLACE INTO choices (kind, workspace, slug, value) VALUES (?, ?, ?, ?)"
    database.rows(query, kind, workspace, slug, json.dumps(value))


def revoke(database: Database, kind: ChoiceKind, workspace: str) -> None:
    """Nulls are written, rather than rows deleted, so that `revision` moves."""
    for slug in slugs(database, kind, workspace):
        put(database, kind, workspace, slug, None)


def slugs(database: Database, kind: ChoiceKind, workspace: str) -> list[str]:
    query = "SELECT slug FROM choices WHERE kind = ? AND workspace = ? ORDER BY id"
    return [slug for (slug,) in database.rows(query, kind, workspace)]


def revision(database: Database) -> int:
    return int(database.row("SELECT coalesce(max(id), 0) FROM choices")[0])

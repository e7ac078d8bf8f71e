"""The workspaces that have been opened, and how they are related."""

import os
from typing import Any, NamedTuple

from lsp_server.model.deny import IGNORE_FILES
from lsp_server.model.modes import PROJECT_FILES
from lsp_server.store.database import Database, as_path

# The tables that have a `workspace` column.
_TABLES = (
    "sessions",
    "grants",
    "approvals",
    "conversations",
    "sightings",
    "changes",
    "announced",
    "events",
    "denials",
)


class StoredWorkspace(NamedTuple):
    root: str
    inputs: str  # a digest of all that the sessions were last brought in step with
    parent: str | None
    identity: str | None  # by which it is known after a rename
    birth: str | None  # by which it is told from an earlier project at the same path


_SELECT = "SELECT root, inputs, parent, identity, birth FROM workspaces"


def get(database: Database, root: str) -> StoredWorkspace | None:
    row = database.row(f"{_SELECT} WHERE root = ?", root)
    return _workspace(row) if row else None


def put(database: Database, workspace: StoredWorkspace) -> None:
    query = """INSERT INTO workspaces (root, inputs, parent, identity, birth) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT (root) DO UPDATE SET inputs = excluded.inputs, parent = excluded.parent,
        identity = coalesce(excluded.identity, identity), birth = coalesce(excluded.birth, birth)"""
    database.rows(query, *workspace)


def switches(database: Database, root: str) -> int:
    """Return a number that grows whenever one of a workspace's sessions is switched."""
    row = database.row("SELECT switches FROM workspaces WHERE root = ?", root)
    return int(row[0]) if row else 0


def count_switch(database: Database, root: str) -> None:
    database.rows("UPDATE workspaces SET switches = switches + 1 WHERE root = ?", root)


def family(database: Database, root: str | None) -> list[str]:
    """Return a root and those of its descendants, or for None every root."""
    if root is None:
        return database.paths("SELECT root FROM workspaces")
    query = """WITH RECURSIVE family (root) AS (
        VALUES (?) UNION SELECT workspaces.root FROM workspaces JOIN family ON parent = family.root
    ) SELECT root FROM family"""
    return database.paths(query, root)


def with_limits(database: Database) -> set[str]:
    """Return the folders that stay workspaces without a modes file: a mode was picked there, or a list was lost."""
    query = """SELECT workspace FROM sessions WHERE picked_at IS NOT NULL
        UNION SELECT folder FROM file_changes WHERE retained != '[]'
        UNION SELECT root FROM workspaces JOIN readings
            ON path IN (root || ?, root || ?, root || ?, root || ?)"""
    names = (os.sep + name for name in (*PROJECT_FILES, *IGNORE_FILES))
    return set(database.paths(query, *names))


def with_sessions(database: Database) -> list[str]:
    """Return the roots in which somebody has worked."""
    return database.paths("SELECT DISTINCT workspace FROM sessions")


def with_identity(database: Database, identity: str) -> list[StoredWorkspace]:
    return [_workspace(row) for row in database.rows(f"{_SELECT} WHERE identity = ?", identity)]


def add_checkout(database: Database, repository: str, root: str, *, is_linked: bool) -> None:
    database.rows("INSERT OR IGNORE INTO checkouts VALUES (?, ?, ?)", repository, root, is_linked)


def forget_checkout(database: Database, root: str) -> None:
    database.rows("DELETE FROM checkouts WHERE root = ?", root)


def checkouts_of(database: Database, repository: str) -> list[str]:
    """Return the known checkouts of a Git folder: the main one, and then its worktrees, the oldest first."""
    query = "SELECT root FROM checkouts WHERE repository = ? ORDER BY is_linked, rowid"
    return database.paths(query, repository)


def move(database: Database, old: str, new: str) -> None:
    """Give all that is stored for one root to another, apart from its choices, files and runs."""
    for table in _TABLES:
        database.rows(f"UPDATE OR REPLACE {table} SET workspace = ? WHERE workspace = ?", new, old)
    database.rows("UPDATE workspaces SET parent = ? WHERE parent = ?", new, old)
    database.rows("UPDATE changes SET top = ? WHERE top = ?", new, old)
    for table in ("workspaces", "checkouts"):
        database.rows(f"UPDATE OR REPLACE {table} SET root = ? WHERE root = ?", new, old)


def _workspace(row: Any) -> StoredWorkspace:
    root, inputs, parent, identity, birth = row
    return StoredWorkspace(as_path(root), inputs, parent and as_path(parent), identity, birth)

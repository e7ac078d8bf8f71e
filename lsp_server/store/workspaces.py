"""The workspaces that have been opened, and how they are related."""

from lsp_server.store.database import Database, as_path

# The tables that have a `workspace` column.
_TABLES = (
    "sessions",
    "remembered",
    "approvals",
    "conversations",
    "sightings",
    "announced",
    "events",
    "denials",
)


def inputs(database: Database, root: str) -> str | None:
    """Return the digest of what the sessions were last brought in step with, or None for a new workspace."""
    row = database.row("SELECT inputs FROM workspaces WHERE root = ?", root)
    return str(row[0]) if row else None


def put(database: Database, root: str, inputs: str, parent: str | None, identity: str | None) -> None:
    query = """INSERT INTO workspaces (root, inputs, parent, identity) VALUES (?, ?, ?, ?) ON CONFLICT (root)
        DO UPDATE SET inputs = excluded.inputs, parent = excluded.parent,
        identity = coalesce(excluded.identity, identity)"""
    database.rows(query, root, inputs, parent, identity)


def switches(database: Database, root: str) -> int:
    """Return a number that grows whenever one of a workspace's sessions is switched."""
    row = database.row("SELECT switches FROM workspaces WHERE root = ?", root)
    return int(row[0]) if row else 0


def count_switch(database: Database, root: str) -> None:
    database.rows("UPDATE workspaces SET switches = switches + 1 WHERE root = ?", root)


def family(database: Database, root: str | None) -> list[str]:
    """Return a root and those of its descendants, or for None every root."""
    if root is None:
        return [as_path(each) for (each,) in database.rows("SELECT root FROM workspaces")]
    query = """WITH RECURSIVE family (root) AS (
        VALUES (?) UNION SELECT workspaces.root FROM workspaces JOIN family ON parent = family.root
    ) SELECT root FROM family"""
    return [as_path(each) for (each,) in database.rows(query, root)]


def has_picked_session(database: Database, root: str) -> bool:
    return bool(database.row("SELECT 1 FROM sessions WHERE workspace = ? AND picked_at IS NOT NULL", root))


def with_identity(database: Database, identity: str) -> list[str]:
    return [
        as_path(root) for (root,) in database.rows("SELECT root FROM workspaces WHERE identity = ?", identity)
    ]


def move(database: Database, old: str, new: str) -> None:
    """Give all that is stored for one root to another, apart from its choices and runs."""
    for table in _TABLES:
        database.rows(f"UPDATE OR IGNORE {table} SET workspace = ? WHERE workspace = ?", new, old)
    database.rows("UPDATE workspaces SET parent = ? WHERE parent = ?", new, old)
    database.rows("DELETE FROM workspaces WHERE root = ?", old)

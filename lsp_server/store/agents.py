"""What hooks have seen of agents: conversations, the latest call, and calls to our MCP server."""

from typing import NamedTuple

from lsp_server.store.database import Database, as_path


class Conversation(NamedTuple):
    workspace: str
    session: str
    agent: str
    briefed: str | None = None  # a digest of what its model was last told


class Sighting(NamedTuple):
    name: str
    at: float


def conversation(database: Database, id: str) -> Conversation | None:
    row = database.row("SELECT workspace, session, agent, briefed FROM conversations WHERE id = ?", id)
    return Conversation(as_path(row[0]), *row[1:]) if row else None


def put_conversation(database: Database, id: str, conversation: Conversation) -> None:
    """No conversation is ever dropped, since that would free it from its workspace."""
    database.rows("REPLACE INTO conversations VALUES (?, ?, ?, ?, ?)", id, *conversation)


def sighting(database: Database, workspace: str, session: str) -> Sighting | None:
    row = database.row(
        "SELECT name, at FROM sightings WHERE workspace = ? AND session = ?", workspace, session
    )
    return Sighting(*row) if row else None


def put_sighting(database: Database, workspace: str, session: str, sighting: Sighting) -> None:
    database.rows("REPLACE INTO sightings VALUES (?, ?, ?, ?)", workspace, session, *sighting)


def announce_call(database: Database, call: str, caller: Conversation, expires_at: float) -> None:
    database.rows("INSERT INTO announced VALUES (?, ?, ?, ?, ?)", call, *caller[:3], expires_at)


def claim_call(
    database: Database, call: str, workspace: str, session: str, now: float
) -> Conversation | None:
    """Who made a call. Among equal calls, one from the given workspace and session is likelier."""
    database.rows("DELETE FROM announced WHERE expires_at < ?", now)
    order = "workspace = ? DESC, session = ? DESC, rowid DESC"
    row = database.row(
        f"SELECT rowid, workspace, session, agent FROM announced WHERE call = ? ORDER BY {order}",
        call,
        workspace,
        session,
    )
    if row is None:
        return None
    database.rows("DELETE FROM announced WHERE rowid = ?", row[0])
    return Conversation(as_path(row[1]), *row[2:])

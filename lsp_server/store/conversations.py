"""What hooks have seen of agents: conversations, the latest call, and calls to our MCP server."""

from lsp_server.model.sessions import Conversation, Sighting
from lsp_server.store.database import Database, as_path


def get(database: Database, id: str) -> Conversation | None:
    row = database.row("SELECT workspace, session, agent, briefed FROM conversations WHERE id = ?", id)
    return Conversation(as_path(row[0]), *row[1:]) if row else None


def put(database: Database, id: str, conversation: Conversation) -> None:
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


def claim_call(database: Database, call: str, likely: Conversation, now: float) -> Conversation | None:
    """Return who made a call, and forget it. Among equal calls, one from where `likely` works comes first."""
    database.rows("DELETE FROM announced WHERE expires_at < ?", now)
    order = "workspace = ? DESC, session = ? DESC, rowid DESC"
    query = f"SELECT rowid, workspace, session, agent FROM announced WHERE call = ? ORDER BY {order}"
    row = database.row(query, call, likely.workspace, likely.session)
    if row is None:
        return None
    database.rows("DELETE FROM announced WHERE rowid = ?", row[0])
    return Conversation(as_path(row[1]), *row[2:])

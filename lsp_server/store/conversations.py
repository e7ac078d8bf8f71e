"""What hooks have seen of agents: conversations, the latest call, and calls to our MCP server."""

import json
from typing import Any

from lsp_server.model.sessions import AgentStatus, Conversation, Origin, Sighting, main_id
from lsp_server.store.database import Database, as_path

_COLUMNS = ", ".join(Conversation._fields)


def get(database: Database, id: str) -> Conversation | None:
    row = database.row(f"SELECT {_COLUMNS} FROM conversations WHERE id = ?", id)
    return _conversation(database, row) if row else None


def seen_since(database: Database, workspace: str, time: float) -> list[Conversation]:
    query = f"SELECT {_COLUMNS} FROM conversations WHERE workspace = ? AND last_seen >= ?"
    return [_conversation(database, row) for row in database.rows(query, workspace, time)]


def active_since(database: Database, time: float) -> list[Conversation]:
    query = (
        f"SELECT {_COLUMNS} FROM conversations WHERE last_seen >= ? AND status != 'ended' AND origins = '[]'"
    )
    return [_conversation(database, row) for row in database.rows(query, time)]


def subagents_at_work(database: Database, agent: str) -> list[Conversation]:
    query = f"SELECT {_COLUMNS} FROM conversations WHERE agent = ? AND origins != '[]' AND status != 'ended'"
    return [_conversation(database, row) for row in database.rows(query, agent)]


def put(database: Database, conversation: Conversation) -> None:
    """Store a conversation. None is ever dropped, since that would free it from its workspace."""
    database.insert("conversations", conversation._asdict(), or_replace=True)


def note_briefing(database: Database, id: str, digest: str) -> None:
    database.rows("UPDATE conversations SET briefed = ? WHERE id = ?", digest, id)


def leave_own_session(database: Database, session: str) -> None:
    database.rows("UPDATE conversations SET own_session = NULL WHERE own_session = ?", session)


def set_status(database: Database, id: str, status: AgentStatus) -> None:
    database.rows("UPDATE conversations SET status = ? WHERE id = ?", status, id)


def count_turn(database: Database, id: str) -> None:
    database.rows("UPDATE conversations SET turn = turn + 1 WHERE id = ?", id)


def _conversation(database: Database, row: Any) -> Conversation:
    stored = Conversation(*row)
    stored = stored._replace(
        workspace=as_path(stored.workspace),
        folder=as_path(stored.folder),
        origins=tuple(Origin(*each) for each in json.loads(str(stored.origins))),
        began_in=stored.began_in and as_path(stored.began_in),
    )
    # A subagent within a conversation is wherever that is now.
    if stored.id != main_id(stored.id) and (main := get(database, main_id(stored.id))):
        return stored._replace(workspace=main.workspace, session=main.session, own_session=main.own_session)
    return stored


def sighting(database: Database, workspace: str, session: str) -> Sighting | None:
    row = database.row(
        "SELECT name, at FROM sightings WHERE workspace = ? AND session = ?", workspace, session
    )
    return Sighting(*row) if row else None


def last_seen(database: Database, agent: str) -> float | None:
    times = "SELECT at FROM sightings WHERE name = ? UNION ALL SELECT last_seen FROM conversations WHERE agent = ?"
    [latest] = database.row(f"SELECT max(at) FROM ({times})", agent, agent)
    return None if latest is None else float(latest)


def put_sighting(database: Database, workspace: str, session: str, sighting: Sighting) -> None:
    database.rows("REPLACE INTO sightings VALUES (?, ?, ?, ?)", workspace, session, *sighting)


def announce_call(database: Database, call: str, caller: Conversation, expires_at: float) -> None:
    values = call, caller.workspace, caller.session, caller.agent, expires_at, caller.id
    database.rows("INSERT INTO announced VALUES (?, ?, ?, ?, ?, ?)", *values)


def announced_calls(database: Database, call: str, now: float) -> dict[int, Conversation]:
    """Return who has announced a call, by each announcement's id, the latest first."""
    database.rows("DELETE FROM announced WHERE expires_at < ?", now)
    query = "SELECT rowid, workspace, session, agent, conversation FROM announced WHERE call = ? ORDER BY rowid DESC"
    return {
        rowid: get(database, id or "") or Conversation(None, as_path(workspace), session, agent)
        for rowid, workspace, session, agent, id in database.rows(query, call)
    }


def forget_announcement(database: Database, id: int) -> None:
    database.rows("DELETE FROM announced WHERE rowid = ?", id)


def erase_text(database: Database) -> None:
    database.rows("UPDATE conversations SET title = NULL WHERE title IS NOT NULL")

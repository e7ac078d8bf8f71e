"""What the user has granted beyond a mode."""

import json
from typing import Any

from lsp_server.model.denials import Addition, Grant
from lsp_server.model.sessions import main_id
from lsp_server.store.database import Database, as_path

_SELECT = f"SELECT {', '.join(Grant._fields)} FROM grants"


def put(database: Database, grant: Grant) -> None:
    database.insert("grants", grant._asdict(), or_replace=True)


def get(database: Database, id: int) -> Grant | None:
    row = database.row(f"{_SELECT} WHERE id = ?", id)
    return _grant(row) if row else None


def unused_in(database: Database, workspace: str) -> list[Grant]:
    query = f"{_SELECT} WHERE workspace = ? AND NOT is_used ORDER BY id"
    return [_grant(row) for row in database.rows(query, workspace)]


def has_key(database: Database, key: str) -> bool:
    return database.row("SELECT 1 FROM grants WHERE instr(keys, ?)", key) is not None


def delete(database: Database, id: int) -> None:
    database.rows("DELETE FROM grants WHERE id = ?", id)


def end_with_mode(database: Database, workspace: str, session: str) -> None:
    query = "DELETE FROM grants WHERE workspace = ? AND session = ? AND life != 'always'"
    database.rows(query, workspace, session)


def end_for_agent(database: Database, conversation: str) -> None:
    """End those of an agent and of its subagents."""
    for grant in map(_grant, database.rows(f"{_SELECT} WHERE life != 'always'")):
        if main_id(grant.conversation) == conversation:
            delete(database, grant.id)


def forget_expired_before(database: Database, time: float) -> None:
    database.rows("DELETE FROM grants WHERE expires_at < ?", time)


def erase_text(database: Database) -> None:
    database.rows("UPDATE grants SET summary = '' WHERE summary != ''")


def _grant(row: Any) -> Grant:
    columns = dict(zip(Grant._fields, row, strict=True))
    addition = Addition(*json.loads(columns["addition"])) if columns["addition"] else None
    return Grant(*row)._replace(
        workspace=as_path(columns["workspace"]),
        keys=tuple(json.loads(columns["keys"])),
        paths=tuple(json.loads(columns["paths"])),
        is_used=bool(columns["is_used"]),
        addition=addition and addition._replace(values=tuple(addition.values)),
    )

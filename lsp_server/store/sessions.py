"""Each session's chosen mode, and the tool calls that need no asking while it lasts."""

import json
from typing import NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.store.database import Database


class Record(NamedTuple):
    name: str
    slug: str  # the mode that was chosen, even while it is gone
    last_mode: Mode | None  # as it last stood, to be the ceiling if it goes
    fallen: bool = False
    missed: str | None = None


_SELECT = "SELECT name, slug, last_mode, fallen, missed FROM sessions WHERE workspace = ?"


def all_in(database: Database, workspace: str) -> dict[str, Record]:
    return {
        name: Record(name, slug, _thaw(last_mode), bool(fallen), missed)
        for name, slug, last_mode, fallen, missed in database.rows(f"{_SELECT} ORDER BY name", workspace)
    }


def put(database: Database, workspace: str, record: Record) -> None:
    name, slug, last_mode, fallen, missed = record
    query = (
        "REPLACE INTO sessions (workspace, name, slug, last_mode, fallen, missed) VALUES (?, ?, ?, ?, ?, ?)"
    )
    database.rows(query, workspace, name, slug, _freeze(last_mode), fallen, missed)


def note_missed(database: Database, workspace: str, name: str, slug: str) -> None:
    database.rows("UPDATE sessions SET missed = ? WHERE workspace = ? AND name = ?", slug, workspace, name)


def delete(database: Database, workspace: str, name: str) -> None:
    database.rows("DELETE FROM sessions WHERE workspace = ? AND name = ?", workspace, name)


def remember(database: Database, workspace: str, name: str, call: str) -> None:
    database.rows("REPLACE INTO remembered VALUES (?, ?, ?)", workspace, name, call)


def remembered(database: Database, workspace: str, name: str) -> frozenset[str]:
    rows = database.rows("SELECT call FROM remembered WHERE workspace = ? AND session = ?", workspace, name)
    return frozenset(call for (call,) in rows)


def forget_calls(database: Database, workspace: str, name: str) -> None:
    database.rows("DELETE FROM remembered WHERE workspace = ? AND session = ?", workspace, name)


def _freeze(mode: Mode | None) -> str | None:
    if mode is None:
        return None
    standing = {"source": mode.source, "path": mode.path, "trusted": mode.trusted}
    return json.dumps([mode.definition(), standing])


def _thaw(text: str | None) -> Mode | None:
    if text is None:
        return None
    definition, standing = json.loads(text)
    return Mode.from_definition(definition)._replace(**standing)

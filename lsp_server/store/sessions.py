"""Each session's chosen mode, and the tool calls that need no asking while it lasts."""

import json
from functools import lru_cache
from typing import Any, NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.store.database import Database


class StoredSession(NamedTuple):
    name: str
    slug: str  # the mode that was chosen, even while it is gone
    last_mode: Mode | None  # as it last stood, to be the ceiling if it goes
    fallen: bool = False
    missed: str | None = None
    widened_from: Mode | None = None  # the mode before its definition came to grant more
    picked_at: float | None = None  # None while nobody has picked its mode, so that it follows its parent
    ceilings: tuple[Mode, ...] = ()  # earlier limits that an accident would have lifted


_SELECT = f"SELECT {', '.join(StoredSession._fields)} FROM sessions WHERE workspace = ?"


def get(database: Database, workspace: str, name: str) -> StoredSession | None:
    row = database.row(f"{_SELECT} AND name = ?", workspace, name)
    return _record(row) if row else None


def all_in(database: Database, workspace: str) -> list[StoredSession]:
    return [_record(row) for row in database.rows(f"{_SELECT} ORDER BY name", workspace)]


def put(database: Database, workspace: str, record: StoredSession) -> None:
    name, slug, last_mode, fallen, missed, widened_from, picked_at, ceilings = record
    values = (workspace, name, slug, _freeze(last_mode), fallen, missed, _freeze(widened_from), picked_at)
    frozen = json.dumps([_freeze(mode) for mode in ceilings])
    database.rows("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *values, frozen)


def delete_all(database: Database) -> None:
    database.rows("DELETE FROM sessions")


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


def _record(row: Any) -> StoredSession:
    name, slug, last_mode, fallen, missed, widened_from, picked_at, frozen = row
    ceilings = tuple(filter(None, map(_thaw, json.loads(frozen))))
    return StoredSession(
        name, slug, _thaw(last_mode), bool(fallen), missed, _thaw(widened_from), picked_at, ceilings
    )


def _freeze(mode: Mode | None) -> str | None:
    if mode is None:
        return None
    standing = {"source": mode.source, "path": mode.path, "trusted": mode.trusted, "stale": mode.stale}
    return json.dumps([mode.definition(), standing])


@lru_cache(maxsize=64)  # many sessions share a mode
def _thaw(text: str | None) -> Mode | None:
    if text is None:
        return None
    definition, standing = json.loads(text)
    return Mode.from_definition(definition)._replace(**standing)

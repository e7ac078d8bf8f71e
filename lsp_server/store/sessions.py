"""Each session's chosen mode."""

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
    frozen = {
        "last_mode": _freeze(record.last_mode),
        "widened_from": _freeze(record.widened_from),
        "ceilings": tuple(map(_freeze, record.ceilings)),
    }
    database.insert("sessions", {"workspace": workspace, **record._asdict(), **frozen}, or_replace=True)


def delete_all(database: Database) -> None:
    database.rows("DELETE FROM sessions")


def delete(database: Database, workspace: str, name: str) -> None:
    database.rows("DELETE FROM sessions WHERE workspace = ? AND name = ?", workspace, name)


def _record(row: Any) -> StoredSession:
    name, slug, last_mode, fallen, widened_from, picked_at, frozen = row
    ceilings = tuple(filter(None, map(_thaw, json.loads(frozen))))
    return StoredSession(name, slug, _thaw(last_mode), bool(fallen), _thaw(widened_from), picked_at, ceilings)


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

"""What was last read from each modes or settings file, so that an unchanged one is never parsed again."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from lsp_server.model.deny import Deny
from lsp_server.model.modes import Mode
from lsp_server.store.database import Database

# How far a file tells which mode a new session should be in.
Certainty = Literal[
    "sure",
    "provisional",  # it may yet say otherwise, so the session goes on following it
    "doubtful",  # what cannot be read of it might be a limit, so the session falls back
]

_READINGS_KEPT = 4  # of one file, for the builds that share a store
_SELECT_ENTRIES = "SELECT slug, definition, problem FROM entries WHERE path = ? AND checker = ?"
_JSON_COLUMNS = ("settings", "last_good", "regexes")


class FileReading(NamedTuple):
    """What one build of the checker made of a file."""

    path: str
    checker: str
    stamp: str  # from `stat`
    digest: str  # of the content
    problem: str | None = None
    settings: dict[str, Any] | None = None  # its values in force. Other files have those at their top
    last_good: dict[str, Any] | None = None  # its values when it last had any, and no mistake
    certainty: Certainty = "sure"
    serial: str = ""  # new at each parse. The same broken text can stand for other last good values
    regexes: Mapping[str, str | None] = {}  # for its `deny` patterns, so that a hook need not translate them
    is_blank: bool = False  # so its limits are those that it had before

    @property
    def deny(self) -> Deny:
        return Deny.from_keys(self.settings or {})

    @property
    def default_mode(self) -> str | None:
        return (self.settings or {}).get("default_mode")

    @property
    def readers(self) -> tuple[str, ...]:
        return tuple((self.settings or {}).get("read_only_commands", ()))

    def is_made_over(self, global_file: "FileReading | None") -> bool:
        """Whether any modes that extend a global one were made from this reading of that file."""
        return (self.settings or {}).get("made_over") in (None, version_of(global_file))


def version_of(reading: FileReading | None) -> str:
    return f"{reading.digest} {reading.certainty}" if reading else ""


class StoredMode(NamedTuple):
    slug: str
    mode: Mode | None  # the last good definition
    problem: str | None = None  # why the file's own is not in use


def readings(database: Database, path: str) -> list[FileReading]:
    """Return each checker's reading of a file, the newest first."""
    query = f"SELECT {', '.join(FileReading._fields)} FROM readings WHERE path = ? ORDER BY rowid DESC"
    found = []
    for stored in map(FileReading._make, database.rows(query, path)):
        tables = {name: json.loads(getattr(stored, name)) for name in _JSON_COLUMNS}
        found.append(stored._replace(path=path, is_blank=bool(stored.is_blank), **tables))
    return found


def put(database: Database, reading: FileReading) -> None:
    tables = {name: json.dumps(getattr(reading, name)) for name in _JSON_COLUMNS}
    database.insert("readings", reading._asdict() | tables, or_replace=True)
    for old in readings(database, reading.path)[_READINGS_KEPT:]:
        forget(database, old)


def forget(database: Database, reading: FileReading) -> None:
    database.rows("DELETE FROM readings WHERE path = ? AND checker = ?", reading.path, reading.checker)
    put_entries(database, reading, ())


def entry(database: Database, reading: FileReading, slug: str) -> StoredMode | None:
    row = database.row(f"{_SELECT_ENTRIES} AND slug = ?", reading.path, reading.checker, slug)
    return _entry(*row) if row else None


def entries(database: Database, reading: FileReading, limit: int = -1) -> list[StoredMode]:
    rows = database.rows(f"{_SELECT_ENTRIES} ORDER BY position LIMIT ?", reading.path, reading.checker, limit)
    return [_entry(*row) for row in rows]


def put_entries(database: Database, reading: FileReading, entries: Iterable[StoredMode]) -> None:
    key = reading.path, reading.checker
    database.rows("DELETE FROM entries WHERE path = ? AND checker = ?", *key)
    for position, (slug, mode, problem) in enumerate(entries):
        definition = mode and json.dumps(mode.definition() | {"ancestors": mode.ancestors})
        database.rows(
            "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", *key, slug, position, definition, problem
        )


def _entry(slug: str, definition: str | None, problem: str | None) -> StoredMode:
    if definition is None:
        return StoredMode(slug, None, problem)
    keys = json.loads(definition)
    return StoredMode(
        slug, Mode.from_definition(keys)._replace(ancestors=tuple(keys.get("ancestors", ()))), problem
    )

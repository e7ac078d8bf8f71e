"""What was last read from each modes or settings file, so that an unchanged one is never parsed again."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.store.database import Database


class File(NamedTuple):
    path: str
    stamp: str  # from `stat`
    digest: str  # of the content
    problem: str | None = None
    settings: dict[str, Any] | None = None  # a settings file's values in force


class Entry(NamedTuple):
    slug: str
    mode: Mode | None  # the last good definition
    problem: str | None = None  # why the file's own is not in use


def get(database: Database, path: str) -> File | None:
    row = database.row("SELECT stamp, digest, problem, settings FROM files WHERE path = ?", path)
    return row and File(path, row[0], row[1], row[2], json.loads(row[3]))


def put(database: Database, file: File) -> None:
    database.rows("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", *file[:-1], json.dumps(file.settings))


def forget(database: Database, path: str) -> None:
    database.rows("DELETE FROM files WHERE path = ?", path)
    put_entries(database, path, ())


def entry(database: Database, path: str, slug: str) -> Entry | None:
    row = database.row(
        "SELECT slug, definition, problem FROM entries WHERE path = ? AND slug = ?", path, slug
    )
    return _entry(*row) if row else None


def entries(database: Database, path: str) -> list[Entry]:
    rows = database.rows(
        "SELECT slug, definition, problem FROM entries WHERE path = ? ORDER BY position", path
    )
    return [_entry(*row) for row in rows]


def put_entries(database: Database, path: str, entries: Iterable[Entry]) -> None:
    database.rows("DELETE FROM entries WHERE path = ?", path)
    for position, (slug, mode, problem) in enumerate(entries):
        definition = mode and json.dumps(mode.definition())
        database.rows("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", path, slug, position, definition, problem)


def _entry(slug: str, definition: str | None, problem: str | None) -> Entry:
    return Entry(slug, Mode.from_definition(json.loads(definition)) if definition else None, problem)

"""Who last changed each file, and the `deny` entries that Git took out of it. A row outlives its file."""

import json
import os
from collections.abc import Collection
from typing import NamedTuple

from lsp_server.model.deny import Deny
from lsp_server.store.database import Database, as_path


class LastChange(NamedTuple):
    path: str
    seen_at: float = 0
    reflog_size: int = 0  # at that time, so that Git's later moves can be told from its earlier ones
    is_by_git: bool = False
    retained: tuple[Deny, ...] = ()
    lifted: str | None = None  # tells of the entries that this change has ended


def get(database: Database, path: str) -> LastChange:
    return next(iter(of_paths(database, [path])), LastChange(path))


def of_paths(database: Database, paths: Collection[str]) -> list[LastChange]:
    return _where(database, f"path IN ({', '.join('?' * len(paths))})", *paths)


def with_retained(database: Database) -> list[LastChange]:
    return _where(database, "retained != '[]'")


def put(database: Database, change: LastChange) -> None:
    retained = tuple(deny.as_keys() for deny in change.retained)
    row = change._asdict() | {"folder": os.path.dirname(change.path), "retained": retained}
    database.insert("file_changes", row, or_replace=True)


def _where(database: Database, condition: str, *values: str) -> list[LastChange]:
    query = f"SELECT {', '.join(LastChange._fields)} FROM file_changes WHERE {condition}"
    found = []
    for path, seen_at, reflog_size, is_by_git, lists, lifted in database.rows(query, *values):
        retained = tuple(map(Deny.from_keys, json.loads(lists)))
        found.append(LastChange(as_path(path), seen_at, reflog_size, bool(is_by_git), retained, lifted))
    return found

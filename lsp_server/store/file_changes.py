"""Who last changed each file, and the `deny` entries that Git took out of it. A row outlives its file."""

import json
import os
from collections.abc import Collection
from typing import NamedTuple

from lsp_server.model.deny import Deny
from lsp_server.store.database import Database, as_path


class LastChange(NamedTuple):
    path: str
    reflog_size: int = 0  # at the time, so that Git's later moves can be told from its earlier ones
    is_by_git: bool = False
    retained: tuple[Deny, ...] = ()


def get(database: Database, path: str) -> LastChange:
    return next(iter(of_paths(database, [path])), LastChange(path))


def of_paths(database: Database, paths: Collection[str]) -> list[LastChange]:
    among = ", ".join("?" * len(paths))
    query = f"SELECT path, reflog_size, is_by_git, retained FROM file_changes WHERE path IN ({among})"
    return [
        LastChange(as_path(path), size, bool(is_by_git), tuple(map(Deny.from_definition, json.loads(lists))))
        for path, size, is_by_git, lists in database.rows(query, *paths)
    ]


def put(database: Database, change: LastChange) -> None:
    lists = json.dumps([deny.definition() for deny in change.retained])
    values = change.path, os.path.dirname(change.path), change.reflog_size, change.is_by_git, lists
    database.rows("REPLACE INTO file_changes VALUES (?, ?, ?, ?, ?)", *values)

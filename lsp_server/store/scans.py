"""The checkouts in which changes are looked for, and their files as they were last seen."""

import json
from typing import NamedTuple

from lsp_server.model.changes import ABSENT, Version
from lsp_server.store.database import Database, as_path


class LastScan(NamedTuple):
    top: str
    head: str | None = None  # None until all of its files have been seen
    at: float = 0
    user_seen: float = 0  # when a change was last found that no agent can have made
    paused_until: float = 0  # it is too large to be scanned for every call


class ScannedFile(NamedTuple):
    version: Version
    stamp: str
    kept_bytes: int = 0  # of our copy. None is made of what a commit holds


def last(database: Database, top: str) -> LastScan:
    row = database.row("SELECT head, at, user_seen, paused_until FROM scans WHERE top = ?", top)
    return LastScan(top, *row or ())


def put(database: Database, scan: LastScan) -> None:
    database.insert("scans", scan._asdict(), or_replace=True)


def stamps(database: Database, top: str) -> dict[str, str]:
    rows = database.rows("SELECT path, stamp FROM scanned_files WHERE top = ?", top)
    return {as_path(path): stamp for path, stamp in rows}


def version_of(database: Database, top: str, path: str) -> Version:
    row = database.row("SELECT version FROM scanned_files WHERE top = ? AND path = ?", top, path)
    return Version(*json.loads(row[0])) if row else ABSENT


def put_file(database: Database, top: str, path: str, file: ScannedFile) -> None:
    if file.version == ABSENT:
        forget_file(database, top, path)
    else:
        values = top, path, file.stamp, json.dumps(file.version), file.kept_bytes
        database.rows("REPLACE INTO scanned_files VALUES (?, ?, ?, ?, ?)", *values)


def forget_file(database: Database, top: str, path: str) -> None:
    database.rows("DELETE FROM scanned_files WHERE top = ? AND path = ?", top, path)


def kept_bytes(database: Database, top: str) -> int:
    return int(database.row("SELECT total(kept_bytes) FROM scanned_files WHERE top = ?", top)[0])


def digests(database: Database) -> set[str]:
    return {digest for (digest,) in database.rows("SELECT json_extract(version, '$[1]') FROM scanned_files")}


def forget_before(database: Database, time: float) -> None:
    database.rows("DELETE FROM scanned_files WHERE top IN (SELECT top FROM scans WHERE at < ?)", time)
    database.rows("DELETE FROM scans WHERE at < ?", time)

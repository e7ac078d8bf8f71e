"""What agents have done to files, in order, and what undos have done."""

import json
from collections.abc import Collection, Iterable

from lsp_server.model.changes import ABSENT, Change, OpenCall, Version
from lsp_server.store.database import Database, as_path

_IN_EFFECT = "undone_by IS NULL AND made_by IS NULL"


def add(database: Database, change: Change) -> None:
    database.insert("changes", change._asdict())


def in_effect(database: Database, roots: Collection[str]) -> list[Change]:
    """Return the changes that are not undone: those by the agents of some workspaces, or in their checkouts."""
    return _where(database, f"{_IN_EFFECT} AND {_among(roots)}", *roots, *roots)


def of_file(database: Database, top: str, path: str) -> list[Change]:
    """Return a file's whole history, with what was undone, and the undos."""
    return _where(database, "top = ? AND path = ?", top, path)


def of_call(database: Database, call: OpenCall) -> list[Change]:
    return _where(database, "owner = ? AND at >= ? AND call = ?", call.owner, call.at, call.key)


def moved_from(database: Database, addition: Change) -> Change | None:
    """Return the deletion that an addition completes, if its call has renamed the file."""
    where = "owner = ? AND at = ? AND call = ? AND json_extract(before, '$[1]') = ? AND after = ?"
    values = addition.owner, addition.at, addition.call, addition.after.digest, json.dumps(ABSENT)
    return next(iter(_where(database, where, *values)), None)


def files_of(database: Database, owner: str) -> list[tuple[str, str]]:
    """Return the `top` and path of each file that a conversation and its subagents have left changed."""
    query = f"""SELECT first.top, first.path FROM (
            SELECT min(id) AS start, max(id) AS stop FROM changes WHERE owner = ? AND {_IN_EFFECT} GROUP BY top, path
        ) JOIN changes AS first ON first.id = start JOIN changes AS last ON last.id = stop
        WHERE first.before != last.after"""
    return [(as_path(top), as_path(path)) for top, path in database.rows(query, owner)]


def remove(database: Database, changes: Iterable[Change]) -> None:
    for change in changes:
        database.rows("DELETE FROM changes WHERE id = ?", change.id)


def doubt(database: Database, changes: Iterable[Change]) -> None:
    for change in changes:
        database.rows("UPDATE changes SET is_sure = 0 WHERE id = ?", change.id)


def warn_of(database: Database, changes: Iterable[Change], event: int, *, is_breach: bool) -> None:
    for change in changes:
        database.rows(
            "UPDATE changes SET warning = ?, is_breach = ? WHERE id = ?", event, is_breach, change.id
        )


def warned_of(database: Database, roots: Collection[str]) -> list[Change]:
    """Return the changes whose warnings are not answered."""
    return _where(database, f"warning IS NOT NULL AND {_IN_EFFECT} AND {_among(roots)}", *roots, *roots)


def keep(database: Database, warning: int) -> None:
    database.rows("UPDATE changes SET warning = NULL, is_breach = 0 WHERE warning = ?", warning)


def mark_undone(database: Database, changes: Iterable[Change], undo: str) -> None:
    """Mark some changes. One that several agents may have made is undone for each of them."""
    for change in changes:
        same = "top = ? AND path = ? AND at = ? AND before = ? AND after = ?"
        values = change.top, change.path, change.at, json.dumps(change.before), json.dumps(change.after)
        database.rows(f"UPDATE changes SET undone_by = ? WHERE {same} AND {_IN_EFFECT}", undo, *values)


def is_undone_by(database: Database, undo: str) -> bool:
    return database.row("SELECT id FROM changes WHERE undone_by = ? LIMIT 1", undo) is not None


def made_by_undos(database: Database, roots: Collection[str]) -> list[Change]:
    return _where(database, f"made_by IS NOT NULL AND {_among(roots)}", *roots, *roots)


def forget_undo(database: Database, undo: str) -> None:
    database.rows("DELETE FROM changes WHERE made_by = ?", undo)
    database.rows("UPDATE changes SET undone_by = NULL WHERE undone_by = ?", undo)


def latest_first(database: Database) -> list[Change]:
    return _where(database, "TRUE")[::-1]


def forget_before(database: Database, time: float) -> None:
    database.rows("DELETE FROM changes WHERE at < ?", time)


def _among(roots: Collection[str]) -> str:
    marks = ", ".join("?" * len(roots))
    return f"(workspace IN ({marks}) OR top IN ({marks}))"


def _where(database: Database, condition: str, *values: object) -> list[Change]:
    query = f"SELECT {', '.join(Change._fields)} FROM changes WHERE {condition} ORDER BY id"
    return [_converted(Change(*row)) for row in database.rows(query, *values)]


def _converted(stored: Change) -> Change:
    return stored._replace(
        workspace=as_path(stored.workspace),
        top=as_path(stored.top),
        path=as_path(stored.path),
        before=Version(*json.loads(str(stored.before))),
        after=Version(*json.loads(str(stored.after))),
        is_sure=bool(stored.is_sure),
        is_breach=bool(stored.is_breach),
    )

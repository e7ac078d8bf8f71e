"""Denied calls, and the exceptions that the user has made for them."""

import json
from typing import Any

from lsp_server.model.denials import Denial
from lsp_server.store.approvals import as_preview
from lsp_server.store.database import Database, as_path

_KEPT = 1_000
_COLUMNS = ", ".join(Denial._fields)


def put(database: Database, denial: Denial) -> None:
    database.insert("denials", denial._asdict(), or_replace=True)
    database.rows(
        "DELETE FROM denials WHERE id <= (SELECT id FROM denials ORDER BY id DESC LIMIT 1 OFFSET ?)", _KEPT
    )


def get(database: Database, id: int) -> Denial | None:
    row = database.row(f"SELECT {_COLUMNS} FROM denials WHERE id = ?", id)
    return _denial(row) if row else None


def latest(database: Database, workspace: str) -> Denial | None:
    """Return the last call that was really denied. One that was only confined may have gone well."""
    query = f"SELECT {_COLUMNS} FROM denials WHERE workspace = ? AND rule != 'confinement' ORDER BY id DESC LIMIT 1"
    row = database.row(query, workspace)
    return _denial(row) if row else None


def excepted(database: Database, key: str) -> list[Denial]:
    """Return the denials of one call for which an exception was made."""
    query = f"SELECT {_COLUMNS} FROM denials WHERE key = ? AND state != 'denied' ORDER BY id"
    return [_denial(row) for row in database.rows(query, key)]


def end_exceptions(database: Database, workspace: str, session: str) -> None:
    query = "UPDATE denials SET state = 'denied' WHERE state != 'denied' AND workspace = ? AND session = ?"
    database.rows(query, workspace, session)


def erase_text(database: Database) -> None:
    database.rows("UPDATE denials SET summary = '', shown = '', preview = NULL WHERE shown != ''")


def _denial(row: Any) -> Denial:
    denial = Denial(*row)
    paths = tuple(json.loads(str(denial.paths)))
    return denial._replace(workspace=as_path(denial.workspace), paths=paths, preview=as_preview(row[-1]))

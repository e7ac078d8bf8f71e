"""Denied calls, for which the user can make an exception."""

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


def after_approval(database: Database, approval: str) -> Denial | None:
    row = database.row(f"SELECT {_COLUMNS} FROM denials WHERE approval = ? ORDER BY id DESC", approval)
    return _denial(row) if row else None


def erase_text(database: Database) -> None:
    database.rows("UPDATE denials SET summary = '', shown = '', call = '', preview = NULL WHERE shown != ''")


def _denial(row: Any) -> Denial:
    denial = Denial(*row)
    keys = tuple(json.loads(str(denial.repeat_keys)))
    return denial._replace(workspace=as_path(denial.workspace), repeat_keys=keys, preview=as_preview(row[-1]))

"""Background runs."""

import json

from lsp_server.model.runs import Run
from lsp_server.store.database import Database


def get(database: Database, id: str) -> Run | None:
    row = database.row("SELECT data FROM runs WHERE id = ?", id)
    return Run(**json.loads(row[0])) if row else None


def all_in(database: Database, workspace: str, *, only_supervised: bool = False) -> list[Run]:
    query = "SELECT data FROM runs WHERE workspace = ? AND is_supervised >= ? ORDER BY rowid"
    return [Run(**json.loads(data)) for (data,) in database.rows(query, workspace, only_supervised)]


def put(database: Database, run: Run) -> None:
    query = """INSERT INTO runs VALUES (?, ?, ?, ?)
        ON CONFLICT (id)
        DO UPDATE SET workspace = excluded.workspace, is_supervised = excluded.is_supervised, data = excluded.data"""
    database.rows(query, run.id, run.workspace, run.supervisor is not None, json.dumps(run._asdict()))


def delete(database: Database, id: str) -> None:
    database.rows("DELETE FROM runs WHERE id = ?", id)

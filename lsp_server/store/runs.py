"""Background runs."""

import json
from collections.abc import Sequence
from typing import Literal, NamedTuple

from lsp_server.store.database import Database

Status = Literal["queued", "running", "waiting", "paused", "finished", "failed", "archived"]

SESSION_PREFIX = "run-"


class Run(NamedTuple):
    id: str
    workspace: str
    name: str
    agent: str
    mode: str  # that it started in; its session has the one in force
    model: str | None
    allow: Sequence[str]
    created_at: float
    branch: str
    worktree: str
    folder: str  # the workspace's place in the worktree
    git_folder: str  # recorded, because the agent could rewrite the worktree's `.git`
    start: str  # the commit that it began from
    applied: str  # the tree that the user's files last received
    prompts: Sequence[str]  # those that have yet to be sent
    status: Status = "queued"
    cause: str | None = None  # of a failure or a pause
    supervisor: str | None = None  # the presence of the process that is in charge
    holder: str | None = None  # the presence of a process that is taking its work
    is_ready: bool = False  # its agent has answered
    is_set_up: bool = False
    must_pause: bool = False
    conversation: str | None = None  # the agent's id for it
    pull_request: str | None = None

    @property
    def session(self) -> str:
        return SESSION_PREFIX + self.id


def get(database: Database, id: str) -> Run | None:
    row = database.row("SELECT data FROM runs WHERE id = ?", id)
    return Run(**json.loads(row[0])) if row else None


def all_in(database: Database, workspace: str, *, only_supervised: bool = False) -> list[Run]:
    query = "SELECT data FROM runs WHERE workspace = ? AND is_supervised >= ? ORDER BY rowid"
    return [Run(**json.loads(data)) for (data,) in database.rows(query, workspace, only_supervised)]


def put(database: Database, run: Run) -> None:
    query = """INSERT INTO runs VALUES (?, ?, ?, ?)
        ON CONFLICT (id) DO UPDATE SET is_supervised = excluded.is_supervised, data = excluded.data"""
    database.rows(query, run.id, run.workspace, run.supervisor is not None, json.dumps(run._asdict()))


def delete(database: Database, id: str) -> None:
    database.rows("DELETE FROM runs WHERE id = ?", id)

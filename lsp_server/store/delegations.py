"""The calls that have started a subagent, for as long as it may have yet to call the hook."""

import json
from typing import NamedTuple

from lsp_server.model.sessions import Origin
from lsp_server.store.database import Database


class Delegation(NamedTuple):
    id: int | None  # None until it is stored
    agent: str
    origin: Origin
    call: str  # the key under which the agent reports the call's result
    is_awaited: bool  # the call lasts as long as the subagent does
    at: float


def add(database: Database, delegation: Delegation) -> None:
    database.insert("delegations", delegation._asdict())


def of_agent(database: Database, agent: str) -> list[Delegation]:
    """Return those of all conversations with an agent, the oldest first."""
    query = "SELECT id, origin, call, is_awaited, at FROM delegations WHERE agent = ? ORDER BY id"
    return [
        Delegation(id, agent, Origin(*json.loads(origin)), call, bool(is_awaited), at)
        for id, origin, call, is_awaited, at in database.rows(query, agent)
    ]


def remove(database: Database, delegation: Delegation) -> None:
    database.rows("DELETE FROM delegations WHERE id = ?", delegation.id)

"""What the hook hands to `agent-modes confine` for one command.

`install` has agents allow the line that names a ticket. So a ticket is what shows that the hook wrote that line, and
it is good only for its own command.
"""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server.model.refusal import Refusal
from lsp_server.system import disk
from lsp_server.system.folders import Folders

_VALID_SECONDS = 24 * 3600  # the agent may wait that long for the user
_PRUNED_ONE_IN = 64


class Ticket(NamedTuple):
    workspace: str
    session: str | None
    mode: str | None  # which is enforced even if the session is not found
    subagent: str | None = None
    exception: int | None = None  # the id by which one can be asked for
    excepted: Sequence[str] = ()  # the paths that the user has let it write
    call: str | None = None  # the key under which its writes are recorded
    may_run_unconfined: bool = False


def issue(folders: Folders, ticket: Ticket, command: Sequence[str]) -> str:
    """Store a ticket, and return its id. May raise OSError."""
    id = os.urandom(6).hex()
    os.makedirs(folders.tickets, mode=0o700, exist_ok=True)
    with open(_path(folders, id, command), "x", encoding="ascii") as file:
        json.dump(ticket._asdict(), file)
    if int(id, 16) % _PRUNED_ONE_IN == 0:
        for entry in os.scandir(folders.tickets):
            with suppress(OSError):
                if _has_expired(entry.path):
                    os.remove(entry)
    return id


def redeem(folders: Folders, id: str, command: Sequence[str]) -> Ticket:
    path = _path(folders, id, command)
    with suppress(OSError, ValueError), open(path, "rb") as file:
        if not _has_expired(path):
            return Ticket(**json.load(file))
    raise Refusal(
        "run-failed", "Its ticket is not one that the hook has issued for it. Run the command by itself."
    )


def _path(folders: Folders, id: str, command: Sequence[str]) -> str:
    return os.path.join(folders.tickets, disk.digest(ascii((id, *command)).encode()))


def _has_expired(path: str) -> bool:
    return time.time() - os.path.getmtime(path) > _VALID_SECONDS

"""Notes of where conversations began, for a hook that could not write to the store at the time."""

import json
import os
from contextlib import suppress

from lsp_server.model.sessions import Conversation
from lsp_server.system import disk
from lsp_server.system.folders import Folders

_NOTE_BYTES = 100_000


def write(folders: Folders, conversation: Conversation) -> None:
    """Note a conversation's workspace and session, unless that has been done or nothing can be written."""
    with suppress(OSError):
        os.makedirs(folders.first_calls, mode=0o700, exist_ok=True)
        with open(_path(folders, conversation.id or ""), "x", encoding="ascii") as note:
            json.dump([conversation.workspace, conversation.session], note)


def read(folders: Folders, id: str) -> Conversation | None:
    with suppress(OSError, ValueError):
        workspace, session = json.loads(disk.read(_path(folders, id), _NOTE_BYTES))
        return Conversation(id, workspace, session, agent="")
    return None


def remove(folders: Folders, id: str) -> None:
    with suppress(OSError):
        os.remove(_path(folders, id))


def _path(folders: Folders, id: str) -> str:
    return os.path.join(folders.first_calls, disk.digest(ascii(id).encode()))

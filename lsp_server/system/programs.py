"""Finding another program."""

import errno
import os
import shutil
from collections.abc import Sequence


def find(name: str) -> str | None:
    """Return the path of a program, or None if it is not installed."""
    name = os.path.expanduser(name)
    return _find_on_windows(name) if os.name == "nt" else shutil.which(name)


def runnable(command: Sequence[str]) -> list[str]:
    """Return `command` as it should be handed to the system. Raises OSError, as starting it would."""
    name, *arguments = command
    program = find(name) if os.name == "nt" else os.path.expanduser(name)
    if program is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    return [program, *arguments]


def _find_on_windows(name: str) -> str | None:
    """Search only PATH. Windows would look first in the current folder, a project's, and only for an `.exe`."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    if os.path.dirname(name):
        folders = [""]
    endings = os.environ.get("PATHEXT", ".EXE;.CMD;.BAT").lower().replace(";", " ").split()
    if os.path.splitext(name)[1].lower() in endings:
        endings = [""]
    for folder in folders:
        for ending in endings:
            if os.path.isfile(path := os.path.join(folder, name + ending)):
                return path
    return None

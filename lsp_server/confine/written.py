"""The list of what a confined command has written, from its supervisor to the hook that records changes.

It is in the temporary folder, since an agent's own sandbox leaves nothing else writable.
"""

import os
from contextlib import suppress

from lsp_server.model import limits
from lsp_server.system import disk

_FOLDER = "/tmp"  # a sandbox may have a TMPDIR of its own


class Report:
    def __init__(self, call: str | None) -> None:
        self._seen: set[str] = set()
        self._descriptor: int | None = None
        if call:
            with suppress(OSError):
                self._descriptor = os.open(_path_for(call), os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)

    def add(self, path: str) -> None:
        if self._descriptor is not None and path not in self._seen:
            self._seen.add(path)
            with suppress(OSError):
                os.write(self._descriptor, os.fsencode(path) + b"\0")


def by(call: str) -> set[str] | None:
    """Return the files that a call has written so far, or None if no supervisor has told."""
    with suppress(OSError):
        if os.name == "posix" and os.lstat(_path_for(call)).st_uid == os.getuid():
            content = disk.read(_path_for(call), limits.CONFIG_BYTES)
            return set(os.fsdecode(content).split("\0")[:-1])
    return None


def forget(call: str) -> None:
    with suppress(OSError):
        os.remove(_path_for(call))


def _path_for(call: str) -> str:
    return os.path.join(_FOLDER, f"agent-modes-{call}.written")

"""Locks that end with their process: whether one is still there, and whose turn it is.

The locks are SQLite's, which work on every system and which a hook has loaded already. Importing `filelock`,
with `logging` and `dataclasses`, would slow every hook call.
"""

import os
import sqlite3
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress

from lsp_server.model.refusal import Refusal

_TURN_SECONDS = 120
_RETRY_SECONDS = 0.01


class Presence:
    """Lets one process ask whether another is still running.

    Each holds a lock on a file of its own. A process id would not do: it is reused, and means nothing
    across containers.
    """

    def __init__(self, state_folder: str) -> None:
        self._folder = os.path.join(state_folder, "waiting")
        self._token = os.urandom(8).hex()
        self._lock: sqlite3.Connection | None = None

    def announce(self) -> str:
        """Return the token by which others can ask after this process."""
        if self._lock is None:
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._lock = _locked(self._path(self._token), seconds=1)
        return self._token

    def is_alive(self, token: str) -> bool:
        if token == self._token:
            return True
        try:
            with closing(sqlite3.connect(self._path(token), timeout=0)) as probe:
                probe.execute("PRAGMA user_version")
        except sqlite3.OperationalError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        self._remove(token)
        return False

    def close(self) -> None:
        if self._lock is not None:
            self._lock.close()
            self._lock = None
            self._remove(self._token)

    def _path(self, token: str) -> str:
        return os.path.join(self._folder, token)

    def _remove(self, token: str) -> None:
        with suppress(OSError):
            os.remove(self._path(token))


def try_lock(path: str) -> sqlite3.Connection | None:
    """Take the lock at `path`, unless someone holds it. Closing the result releases it."""
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        return _locked(path, seconds=0)
    except (OSError, sqlite3.Error) as error:
        if isinstance(error, sqlite3.Error) and error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return None
        raise Refusal("store-unavailable", f"The lock {path} cannot be taken: {error}.") from error


@contextmanager
def exclusively(path: str) -> Iterator[None]:
    """Processes take turns in this block."""
    deadline = time.monotonic() + _TURN_SECONDS
    while (lock := try_lock(path)) is None:
        _give_up_at(deadline, path)
        time.sleep(_RETRY_SECONDS)
    with closing(lock):
        yield


@asynccontextmanager
async def exclusively_async(path: str) -> AsyncIterator[None]:
    """Like `exclusively`, but the event loop goes on while this waits for its turn."""
    import asyncio  # slow to import, and a hook has no use for it

    deadline = time.monotonic() + _TURN_SECONDS
    while (lock := try_lock(path)) is None:
        _give_up_at(deadline, path)
        await asyncio.sleep(_RETRY_SECONDS)
    with closing(lock):
        yield


def _give_up_at(deadline: float, path: str) -> None:
    if time.monotonic() > deadline:
        raise Refusal("store-unavailable", f"Another process has held the lock {path} for too long.")


def _locked(path: str, seconds: float) -> sqlite3.Connection:
    lock = sqlite3.connect(path, timeout=seconds, isolation_level=None)
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error:
        lock.close()
        raise
    return lock

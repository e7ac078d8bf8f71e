"""Locks that end with their process: whether one is still there, and whose turn it is.

A waiting process holds a lock on a file of its own, which the system releases however the process
ends. A process id would not do: it is reused, and means nothing across containers. The lock is
SQLite's, because that one works on every system.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from lsp_server.store.database import Unavailable

_TURN_SECONDS = 120


class Presence:
    def __init__(self, state_folder: str) -> None:
        self._folder = os.path.join(state_folder, "waiting")
        self._token = os.urandom(8).hex()
        self._lock: sqlite3.Connection | None = None

    def announce(self) -> str:
        """The token by which others can ask after this process."""
        if self._lock is None:
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            self._lock = _locked(self._path(self._token), 1)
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


@contextmanager
def exclusively(state_folder: str) -> Iterator[None]:
    """Processes take turns in this block. It is not the store's own lock, so hooks never wait for a save."""
    try:
        os.makedirs(state_folder, mode=0o700, exist_ok=True)
        lock = _locked(os.path.join(state_folder, "saving.lock"), _TURN_SECONDS)
    except (OSError, sqlite3.Error) as error:
        raise Unavailable(f"The lock in {state_folder} cannot be taken: {error}.") from error
    with closing(lock):
        yield


def _locked(path: str, seconds: float) -> sqlite3.Connection:
    lock = sqlite3.connect(path, timeout=seconds, isolation_level=None)
    lock.execute("PRAGMA journal_mode = OFF")
    lock.execute("BEGIN EXCLUSIVE")
    return lock

"""Opening the database, and transactions on it."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from lsp_server.model.refusal import Refusal
from lsp_server.store.migrations import STEPS

FILE_NAME = "state.db"
_BUSY_SECONDS = 10
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Database:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.path = os.path.join(folder, FILE_NAME)
        self.damaged_copy = f"{self.path}.damaged"
        try:
            self._connection = self._open()
        except (OSError, sqlite3.Error) as error:
            raise self._unavailable(error) from error

    def close(self) -> None:
        self._connection.close()

    def rows(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, [_storable(value) for value in values]).fetchall()
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
                self._start_afresh()
            raise self._unavailable(error) from error

    def row(self, sql: str, *values: object) -> Any:
        return next(iter(self.rows(sql, *values)), None)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction, which may be nested. It locks at once, so what it reads stays true."""
        if self._connection.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            self._connection.rollback()

    @property
    def writes(self) -> int:
        return self._connection.total_changes

    def revision(self) -> tuple[int, ...]:
        """Differs after any write, by this process or another."""
        return id(self._connection), self.row("PRAGMA data_version")[0], self.writes

    def _open(self) -> sqlite3.Connection:
        deadline = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                return self._connect()
            except sqlite3.DatabaseError as error:
                # Turning WAL on does not wait for a lock, so processes that start together must retry.
                code = error.sqlite_errorcode & 0xFF
                if code not in (*_DAMAGE, sqlite3.SQLITE_BUSY) or time.monotonic() > deadline:
                    raise
                if code in _DAMAGE:
                    self._set_aside()
                time.sleep(0.01)

    def _connect(self) -> sqlite3.Connection:
        if not os.path.exists(self.path):
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            with suppress(FileExistsError):  # SQLite gives its other files this one's permissions
                os.close(os.open(self.path, os.O_CREAT | os.O_EXCL, 0o600))
        connection = sqlite3.connect(self.path, timeout=_BUSY_SECONDS, isolation_level=None)
        try:
            if self._format(connection) < len(STEPS):
                self._migrate(connection)
            connection.execute("PRAGMA secure_delete = ON")
        except BaseException:
            connection.close()
            raise
        return connection

    def _format(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > len(STEPS):
            message = f"{self.path} was written by a newer agent-modes (format {version}): upgrade this one."
            raise Refusal("store-unavailable", message)
        return version

    def _migrate(self, connection: sqlite3.Connection) -> None:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("BEGIN IMMEDIATE")
        for step in STEPS[self._format(connection) :]:
            for statement in step.split(";\n"):  # `executescript` would commit first
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(STEPS)}")
        connection.execute("COMMIT")

    def _set_aside(self) -> None:
        for suffix in ("", "-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.replace(self.path + suffix, self.damaged_copy + suffix)

    def _start_afresh(self) -> None:
        self._connection.close()
        with suppress(OSError, sqlite3.Error):
            self._set_aside()
            self._connection = self._open()

    def _unavailable(self, error: Exception) -> Refusal:
        return Refusal("store-unavailable", f"The state in {self.path} cannot be used: {error}.")


def _storable(value: object) -> object:
    """A file name that is not UTF-8 reaches Python with surrogates, which SQLite refuses."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="backslashreplace").decode()
    return value

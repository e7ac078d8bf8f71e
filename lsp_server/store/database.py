"""Opening the database, and transactions on it."""

import json
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import Any

from lsp_server.model.refusal import Refusal
from lsp_server.store.migrations import STEPS

FILE_NAME = "state.db"
BUSY_SECONDS = 10.0

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class StoreUnavailable(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("store-unavailable", message)


class Database:
    """With `as_copy` it works on a copy in memory, for a process that may only read the store."""

    def __init__(self, folder: str, *, as_copy: bool = False, busy_seconds: float = BUSY_SECONDS) -> None:
        self.path = os.path.join(folder, FILE_NAME)
        self.damaged_copy = f"{self.path}.damaged"
        self._marker = os.path.join(folder, "in-use")  # says that there has been a store here
        self.is_copy = as_copy
        self.is_replacement = False  # another process made this store afresh, unaware that one was lost
        self.found_damage = False
        self._busy_seconds = busy_seconds
        self._must_purge = False
        self._openings = 0
        self._data_version: int | None = None
        self._identity: int | None = None
        self._opened: sqlite3.Connection | None = None
        self._open()

    @property
    def _connection(self) -> sqlite3.Connection:
        """After a failure, each use tries again."""
        return self._opened or self._open()

    def close(self) -> None:
        if self._opened:
            self._opened.close()
            self._opened = None

    def rows(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, [_storable(value) for value in values]).fetchall()
        except sqlite3.Error as error:
            if _is_damage(error) and not self.is_copy:
                self.close()
                with suppress(OSError):
                    self._set_aside()
            raise self._unavailable(error) from error

    def row(self, sql: str, *values: object) -> Any:
        return next(iter(self.rows(sql, *values)), None)

    def paths(self, sql: str, *values: object) -> list[str]:
        """Run a query for one column of paths."""
        return [as_path(path) for (path,) in self.rows(sql, *values)]

    def insert(self, table: str, row: Mapping[str, object], *, or_replace: bool = False) -> None:
        """Add a row, given by the names of its columns. A tuple is stored as JSON."""
        verb, marks = "REPLACE" if or_replace else "INSERT", ", ".join("?" * len(row))
        values = [json.dumps(value) if isinstance(value, tuple) else value for value in row.values()]
        self.rows(f"{verb} INTO {table} ({', '.join(row)}) VALUES ({marks})", *values)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Begin a transaction, which may be nested. It locks at once, so what it reads stays true."""
        if self._connection.in_transaction:
            yield
            return
        self.rows("BEGIN IMMEDIATE")
        try:
            yield
            self.rows("COMMIT")
        finally:
            if self._opened:
                self._opened.rollback()
        if self._must_purge:
            self._must_purge = False
            self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def purge_on_commit(self) -> None:
        """Text that a transaction erases would otherwise linger in the write-ahead log."""
        self._must_purge = True

    @property
    def was_lost(self) -> bool:
        """Whether an earlier store was damaged or has vanished, and the user has yet to acknowledge that."""
        return os.path.exists(self.damaged_copy) or (self.is_copy and self.found_damage)

    @property
    def writes(self) -> int:
        return self._opened.total_changes if self._opened else 0

    def revision(self) -> tuple[int, int, int]:
        """Differs after any write, by this process or another."""
        if not (self.is_copy or self._connection.in_transaction) and (
            self._identity != _identity(self.path) or self._is_condemned()
        ):
            self.close()  # another process has found damage, or the user has deleted the file
        [version] = self.row("PRAGMA data_version")
        if version != self._data_version:  # another process has written, and it may be a newer one
            self._refuse_newer(self.row("PRAGMA user_version")[0])
            self._data_version = version
        return self._openings, version, self.writes

    def _open(self) -> sqlite3.Connection:
        try:
            try:
                self._opened = self._copy() if self.is_copy else self._connect()
            except sqlite3.DatabaseError as error:
                if self.is_copy or not _is_damage(error):
                    raise
                self._set_aside()
                self._opened = self._connect()
        except (OSError, sqlite3.Error) as error:
            raise self._unavailable(error) from error
        self._openings += 1
        return self._opened

    def _connect(self) -> sqlite3.Connection:
        has_existed = self._identity is not None or os.path.exists(self._marker)
        found = _identity(self.path)
        if found is None:
            if has_existed:
                self._note_loss()
            self._create()
        elif self._identity not in (None, found) and not self.was_lost:
            self._note_loss()
            self.is_replacement = True
        self._identity = _identity(self.path)
        if self._is_condemned():
            raise _Damaged("it is damaged")
        connection = sqlite3.connect(self.path, timeout=self._busy_seconds, isolation_level=None)
        try:
            self._bring_up_to_date(connection)
            connection.execute("PRAGMA secure_delete = ON")
            _touch(self._marker)
        except BaseException:
            connection.close()
            raise
        return connection

    def _note_loss(self) -> None:
        """Treat a store that has vanished as a damaged one: its sessions may have had limits."""
        self.found_damage = True
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        _touch(self.damaged_copy)
        for suffix in ("-wal", "-shm"):
            if _identity(self.path) is None:  # these belong to the lost store, and would spoil a new one
                with suppress(FileNotFoundError):
                    os.replace(self.path + suffix, self.damaged_copy + suffix)

    def _create(self) -> None:
        """Make an empty store. It appears whole or not at all, so processes may start together."""
        os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
        draft = f"{self.path}.{os.urandom(4).hex()}"
        # SQLite gives its other files the same permissions.
        os.close(os.open(draft, os.O_CREAT | os.O_EXCL, 0o600))
        try:
            with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
                _migrate(connection)
                connection.execute("PRAGMA journal_mode = WAL")
            try:
                # Neither can replace another process's store. Windows could not remove a link that is in use.
                (os.rename if os.name == "nt" else os.link)(draft, self.path)
            except OSError:
                if _identity(self.path) is None:  # the file system has no links
                    os.rename(draft, self.path)
        finally:
            with suppress(FileNotFoundError):
                os.remove(draft)

    def _copy(self) -> sqlite3.Connection:
        from pathlib import Path

        self._identity, copy = None, sqlite3.connect(":memory:", isolation_level=None)
        if _identity(self.path) is None:
            self.found_damage = os.path.exists(self._marker)
            _migrate(copy)
            return copy
        # Without a log beside it, the file is whole, and SQLite need not create anything to read it.
        access = "mode=ro" if os.path.exists(f"{self.path}-wal") else "immutable=1"
        uri = f"{Path(self.path).as_uri()}?{access}"
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as source:
            source.execute("BEGIN")
            # This fails on a lock, where `backup` would wait for ever.
            source.execute("SELECT count(*) FROM sqlite_master")
            source.backup(copy)
        self._bring_up_to_date(copy)
        return copy

    def _bring_up_to_date(self, connection: sqlite3.Connection) -> None:
        version = _version(connection)
        self._refuse_newer(version)
        if version <= 0:
            raise _Damaged("it is empty")
        if version < len(STEPS):
            _migrate(connection)

    def _refuse_newer(self, version: int) -> None:
        if version > len(STEPS):
            advice = "upgrade this one, or restart it if you have"
            raise StoreUnavailable(
                f"{self.path} was written by a newer agent-modes (format {version}): {advice}."
            )

    def _set_aside(self) -> None:
        self.found_damage = True
        if self._identity != _identity(self.path):
            return  # another process has done it
        try:
            for suffix in ("-wal", "-shm", ""):
                with suppress(FileNotFoundError):
                    os.replace(self.path + suffix, self.damaged_copy + suffix)
        except PermissionError:
            # Windows cannot move a file that others have open. This tells them to let go, and the last moves it.
            open(self._notice, "wb").close()
            raise
        with suppress(OSError):
            os.remove(self._notice)

    @property
    def _notice(self) -> str:
        return f"{self.path}.{self._identity}.condemned"

    def _is_condemned(self) -> bool:
        return os.name == "nt" and os.path.exists(self._notice)

    def _unavailable(self, error: Exception) -> StoreUnavailable:
        return StoreUnavailable(f"The state in {self.path} cannot be used: {error}.")


class _Damaged(sqlite3.DatabaseError):
    sqlite_errorcode = sqlite3.SQLITE_CORRUPT


def _is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


def _touch(path: str) -> None:
    if not os.path.exists(path):
        open(path, "ab").close()


def _identity(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection) -> None:
    connection.execute("BEGIN IMMEDIATE")
    for step in STEPS[_version(connection) :]:
        for statement in step.split(";\n"):  # `executescript` would commit first
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {len(STEPS)}")
    connection.execute("COMMIT")


def _storable(value: object) -> object:
    """Escape the surrogates of a file name that is not UTF-8, which SQLite refuses."""
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="backslashreplace").decode()
    return value


def as_path(stored: str) -> str:
    """Undo `_storable` for a path that was read from a column."""
    if os.name == "nt" or "\\udc" not in stored:
        return stored
    return re.sub(r"\\u(dc[89a-f][0-9a-f])", lambda found: chr(int(found[1], 16)), stored)

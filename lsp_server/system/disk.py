"""Reading files that someone else may have made, and noticing when they change."""

import hashlib
import os
import stat
import time

ABSENT = ""
UNSETTLED = "?"  # the file changed so lately that a second change might leave the same stamp

_FINE_TICK_SECONDS, _COARSE_TICK_SECONDS = 0.02, 2.0


def stamp(path: str) -> str:
    """Return a text that differs whenever the file does."""
    try:
        found = os.stat(path)
    except OSError as error:
        is_missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        return ABSENT if is_missing and not os.path.islink(path) else f"error {error.errno}"
    if abs(time.time() - changed_at(found)) < tick_seconds(found):
        return UNSETTLED
    return stamp_in(found)


def stamp_in(found: os.stat_result) -> str:
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def changed_at(found: os.stat_result) -> float:
    return max(found.st_ctime, found.st_mtime)


def tick_seconds(found: os.stat_result) -> float:
    """How far apart two writes must be for the file system to give them different times."""
    has_whole_seconds = all(each % 1_000_000_000 == 0 for each in (found.st_mtime_ns, found.st_ctime_ns))
    return _COARSE_TICK_SECONDS if has_whole_seconds else _FINE_TICK_SECONDS


def is_unchanged(path: str, earlier_stamp: str) -> bool:
    return earlier_stamp != UNSETTLED and stamp(path) == earlier_stamp


def read(path: str, limit: int) -> bytes:
    """Read at most `limit` + 1 bytes, so that the caller can tell a longer file. A pipe or a device is an error."""
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    with open(path, "rb", opener=lambda name, _: os.open(name, flags)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(0, "Not a regular file", path)
        return file.read(limit + 1)


def digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()

"""Reading files that someone else may have made, and noticing when they change."""

import os
import stat
import time
from _blake2 import blake2b  # hashlib's own, without the 4 MB of OpenSSL that hashlib loads

ABSENT = ""
UNSETTLED = "?"


def stamp(path: str) -> str:
    """A text that differs whenever the file does."""
    try:
        found = os.lstat(path)
        is_link = stat.S_ISLNK(found.st_mode)
    except OSError as error:
        return ABSENT if isinstance(error, FileNotFoundError | NotADirectoryError) else f"error {error.errno}"
    try:
        found = os.stat(path) if is_link else found
    except OSError as error:
        return f"error {error.errno}"
    # Two writes within one tick of the file system's clock leave the same times behind.
    tick = 2.0 if found.st_mtime_ns % 1_000_000_000 == 0 == found.st_ctime_ns % 1_000_000_000 else 0.02
    if abs(time.time() - max(found.st_ctime, found.st_mtime)) < tick:
        return UNSETTLED
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def is_unchanged(path: str, earlier_stamp: str) -> bool:
    return earlier_stamp != UNSETTLED and stamp(path) == earlier_stamp


def read(path: str, limit: int) -> bytes:
    """At most `limit` + 1 bytes, so that the caller can tell. A pipe or a device is an error."""
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    with open(path, "rb", opener=lambda name, _: os.open(name, flags)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(0, "Not a regular file", path)
        return file.read(limit + 1)


def digest(content: bytes) -> str:
    return blake2b(content, digest_size=16).hexdigest()

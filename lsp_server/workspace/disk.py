"""Reading files that someone else may have made, and noticing when they change."""

import os
import stat
import time

from lsp_server import __version__

ABSENT = ""
UNSETTLED = "?"


def stamp(path: str) -> str:
    """Differs whenever the file, or the version that would check it, does."""
    try:
        found = os.stat(path)
    except OSError as error:
        is_absent = isinstance(error, FileNotFoundError | NotADirectoryError) and not os.path.islink(path)
        return ABSENT if is_absent else f"error {error.errno}"
    # Two writes within one tick of the file system's clock leave the same times behind.
    tick = 2.0 if found.st_mtime_ns % 1_000_000_000 == 0 == found.st_ctime_ns % 1_000_000_000 else 0.02
    if abs(time.time() - max(found.st_ctime, found.st_mtime)) < tick:
        return UNSETTLED
    return f"{__version__} {found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def read(path: str, limit: int) -> bytes:
    """At most `limit` + 1 bytes, so that the caller can tell. A pipe or a device is an error."""
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    with open(path, "rb", opener=lambda name, _: os.open(name, flags)) as file:
        if not stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            raise OSError(0, "Not a regular file", path)
        return file.read(limit + 1)


def digest(content: bytes) -> str:
    import hashlib  # slow to import, and not needed while nothing changes

    return hashlib.sha256(content).hexdigest()[:32]

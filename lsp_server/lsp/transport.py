"""Frames over stdio. pygls's reader has no size limit, misses a header in lower case, and shares stdout."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from threading import Semaphore, Thread
from typing import BinaryIO, NamedTuple

from lsp_server.model import limits

_ID = rb'"id"\s*:\s*(?:(-?[0-9]{1,18})|"([\w-]*)")'
_LEADING_ID = re.compile(rb"\s*\{[^{]*?" + _ID)
_TRAILING_ID = re.compile(_ID + rb"[^{}]*\}\s*$")
_LENGTH = re.compile(rb"content-length *: *([0-9]{1,12})\s*$", re.IGNORECASE)
_CHUNK = 1 << 16
_BACKLOG = 64  # messages read ahead, which bounds memory when a client floods us


class Oversized(NamedTuple):
    """A message that was too large to keep."""

    id: int | str | None  # if one of its two ends showed it


Frame = bytes | Oversized


class Outbox:
    """The writer that pygls sends through."""

    def __init__(self) -> None:
        # Keep the real stdout to ourselves, so that a stray print cannot corrupt the protocol.
        self._file = open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(2, 1)

    def write(self, body: bytes) -> None:
        with suppress(OSError):  # the client has gone, and the end of its input will follow
            self._file.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._file.flush()

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()


class Inbox:
    """Reads frames in a thread, since no event loop can wait for every kind of stdin."""

    def __init__(self) -> None:
        self._frames = asyncio.Queue[Frame | None]()
        self._room = Semaphore(_BACKLOG)
        Thread(target=self._read, args=[_take_stdin(), asyncio.get_running_loop()], daemon=True).start()

    async def get(self) -> Frame | None:
        """Return the next frame, or None when the client has gone."""
        frame = await self._frames.get()
        self._room.release()
        return frame

    def _read(self, source: int, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError), open(source, "rb") as stream:  # the loop may have closed
            with suppress(OSError):
                for frame in _frames(stream):
                    self._room.acquire()
                    loop.call_soon_threadsafe(self._frames.put_nowait, frame)
            loop.call_soon_threadsafe(self._frames.put_nowait, None)


def _take_stdin() -> int:
    """Move stdin out of every child's reach. One could eat a message or, on Windows, wait for one."""
    own = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return own


def _frames(stream: BinaryIO) -> Iterator[Frame]:
    """Yield the body of each message. Whatever is not a header is skipped, up to the next one."""
    length = None
    while line := stream.readline(_CHUNK):
        if header := _LENGTH.search(line):
            length = int(header[1])
        elif length is not None and not line.strip():
            yield stream.read(length) if length <= limits.MESSAGE_BYTES else _skip(stream, length)
            length = None


def _skip(stream: BinaryIO, length: int) -> Oversized:
    head = tail = stream.read(_CHUNK)
    length -= len(head)
    while length > 0 and (chunk := stream.read(min(length, _CHUNK))):
        length -= len(chunk)
        tail = tail[-256:] + chunk
    found = _LEADING_ID.match(head[:256]) or _TRAILING_ID.search(tail[-256:])
    if found is None:
        return Oversized(None)
    return Oversized(int(found[1]) if found[1] else found[2].decode())

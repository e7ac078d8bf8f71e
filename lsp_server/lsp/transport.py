"""Frames over stdio. pygls's own loop leaves later requests unanswered after an odd one."""

import asyncio
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from threading import Semaphore, Thread
from typing import BinaryIO

from lsp_server.lsp.messages import JSON_RPC, Frame, Oversized
from lsp_server.model import limits

_LENGTH = re.compile(rb"content-length *: *([0-9]{1,12})\s*$", re.IGNORECASE)
_CHUNK = 1 << 16
_BACKLOG = 64  # messages read ahead, which bounds memory when a client floods us


class Outbox:
    def __init__(self) -> None:
        # Keep the real stdout to ourselves, so that a stray print cannot corrupt the protocol.
        self._file = open(os.dup(1), "wb")  # noqa: SIM115
        os.dup2(2, 1)

    def send(self, message: Mapping[str, object]) -> None:
        self.write(json.dumps({"jsonrpc": JSON_RPC, **message}).encode())

    def write(self, body: bytes) -> None:
        with suppress(OSError):  # the client has gone, and the end of its input will follow
            self._file.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._file.flush()

    def close(self) -> None:
        """pygls asks this of a writer."""
        with suppress(OSError):
            self._file.close()


class Inbox:
    """Read in a thread, since no event loop can wait for every kind of stdin."""

    def __init__(self) -> None:
        self._frames = asyncio.Queue[Frame | None]()
        self._room = Semaphore(_BACKLOG)
        Thread(target=self._read, args=[_take_stdin(), asyncio.get_running_loop()], daemon=True).start()

    async def get(self) -> Frame | None:
        """None when the client has gone."""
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
    """No child may eat a message. On Windows, a child or a library that looked at it would also wait for one."""
    own = os.dup(0)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return own


def _frames(stream: BinaryIO) -> Iterator[Frame]:
    """The body of each message. Whatever is not a header is skipped, up to the next one."""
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
    return Oversized(head[:256], tail[-256:])

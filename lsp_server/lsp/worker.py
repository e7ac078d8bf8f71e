"""Work on a long document, done beside the event loop so that no decision waits for it."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from lsp_server.lsp.buffers import Buffer

T = TypeVar("T")

_SHORT = 30_000  # characters, which take a few milliseconds at most
# After each system call the loop waits this long for a worker to give up the GIL. Python's default is 5 ms.
_TURN_SECONDS = 0.00002


def is_short(buffer: Buffer) -> bool:
    """Whether a job on it is over too soon to be worth a thread."""
    return len(buffer.content) <= _SHORT


class Worker:
    """Takes one job at a time. A job must not touch the store, which belongs to the loop's thread."""

    def __init__(self) -> None:
        sys.setswitchinterval(_TURN_SECONDS)
        self._thread = ThreadPoolExecutor(1)

    async def run(self, buffer: Buffer, job: Callable[[], T]) -> T:
        """Run a job on a buffer. One that is cancelled while it waits for its turn never starts."""
        if is_short(buffer):
            return job()
        return await asyncio.wrap_future(self._thread.submit(job))

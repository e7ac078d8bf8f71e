"""Keeping a signal from ending the process halfway through a change."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

_ENDING = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")]


@contextmanager
def deferred() -> Iterator[list[int]]:
    """Hold back the signals that end a process until the block is over. Yields those caught so far."""
    caught: list[int] = []
    heeded = [each for each in _ENDING if signal.getsignal(each) != signal.SIG_IGN]
    handlers = {each: signal.signal(each, lambda number, _: caught.append(number)) for each in heeded}
    try:
        yield caught
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
        if caught:
            signal.raise_signal(caught[0])

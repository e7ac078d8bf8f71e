"""Enforcing an allowance on a process, and on all that it starts, with Linux's Landlock."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache

from lsp_server.policy.confinement.allowance import Allowance
from lsp_server.policy.tree import above


def restriction(allowance: Allowance) -> Callable[[], None]:
    """Return a function that confines the thread which calls it, for good. Either may raise OSError."""
    from landlock import FSAccess, Ruleset  # it is installed only on Linux

    # A kernel that lacks one of these refuses the rules. Before 6.2, any file could be truncated.
    of_file = FSAccess.WRITE_FILE | FSAccess.TRUNCATE
    of_devices = FSAccess.MAKE_CHAR | FSAccess.MAKE_BLOCK
    removing = FSAccess.REMOVE_DIR | FSAccess.REMOVE_FILE
    making = (
        FSAccess.MAKE_DIR | FSAccess.MAKE_REG | FSAccess.MAKE_SYM | FSAccess.MAKE_FIFO | FSAccess.MAKE_SOCK
    )
    of_folder = of_file | FSAccess.REFER | removing | making
    rules = Ruleset(of_folder | of_devices | (FSAccess.READ_FILE if allowance.unreadable else 0))
    for path in allowance.writable:
        with suppress(FileNotFoundError, PermissionError):
            rules.allow(path, rules=of_folder if os.path.isdir(path) else of_file)
    for path in _all_but(allowance.unreadable):
        with suppress(OSError):
            rules.allow(path, rules=FSAccess.READ_FILE)
    apply: Callable[[], None] = rules.apply
    return apply


@cache
def can_confine() -> bool:
    """Find out by trying a forbidden write, in a thread that then ends."""
    refusals: list[PermissionError] = []

    def attempt() -> None:
        with suppress(Exception):  # the library fails in several ways where there is no Landlock
            restriction(Allowance(writable=[], unreadable=set()))()
            try:
                os.close(os.open(os.devnull, os.O_WRONLY))
            except PermissionError as refusal:
                refusals.append(refusal)

    if sys.platform == "linux":
        thread = threading.Thread(target=attempt)
        thread.start()
        thread.join()
    return bool(refusals)


def _all_but(denied: set[str]) -> Iterator[str]:
    """Yield the fewest files and folders that hold everything on the disk except `denied`."""
    mixed = above(denied)
    for folder in mixed:
        if folder in denied or not denied.isdisjoint(above([folder])) or os.path.realpath(folder) != folder:
            continue
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if not (entry.is_symlink() or entry.path in mixed or entry.path in denied):
                    yield entry.path

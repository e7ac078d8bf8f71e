"""Telling one build of this package from another."""

import os
from collections.abc import Iterator
from functools import cache

from lsp_server.system import disk

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_SCHEMAS_OF_A_CHECKOUT = os.path.join(os.path.dirname(_PACKAGE), "schemas")


@cache
def fingerprint() -> str:
    """A digest that changes with any of our files. The version would not do: an edit leaves it as it is."""
    return disk.digest(ascii(sorted([*_stamps(_PACKAGE), *_stamps(_SCHEMAS_OF_A_CHECKOUT)])).encode())


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    if not os.path.isdir(folder):
        return
    with os.scandir(folder) as listing:
        for entry in listing:
            if entry.name.endswith((".py", ".json")):
                found = entry.stat()
                yield entry.path, found.st_size, found.st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _stamps(entry.path)

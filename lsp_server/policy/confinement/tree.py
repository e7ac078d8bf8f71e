"""A list of files, folder by folder."""

import posixpath
from collections.abc import Iterable, Mapping
from typing import NamedTuple


class Entries(NamedTuple):
    """The names in one folder."""

    files: list[str]
    folders: list[str]
    links: list[str]


Tree = Mapping[str, Entries]  # by each folder's absolute path

EMPTY = Entries([], [], [])


def above(paths: Iterable[str]) -> set[str]:
    """Return every folder that holds one of these paths, at any depth."""
    found: set[str] = set()
    for path in paths:
        while path != "/" and (path := posixpath.dirname(path)) not in found:
            found.add(path)
    return found

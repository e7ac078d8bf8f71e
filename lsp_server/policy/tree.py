"""A list of files, folder by folder."""

import posixpath
from collections.abc import Iterable
from typing import NamedTuple

# Tools fill these, often with a great many files. A search looks into them last, and less far.
GENERATED = frozenset(
    """.cache .git .gradle .next .tox .venv __pycache__ build dist node_modules site-packages target vendor
    venv""".split()  # noqa: SIM905
)


class Entries(NamedTuple):
    """The names in one folder."""

    files: list[str]
    folders: list[str]
    links: list[str]


EMPTY = Entries([], [], [])


def above(paths: Iterable[str]) -> set[str]:
    """Return every folder that holds one of these paths, at any depth."""
    found: set[str] = set()
    for path in paths:
        while path != "/" and (path := posixpath.dirname(path)) not in found:
            found.add(path)
    return found

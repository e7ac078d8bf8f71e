"""Looking at what stands beside a project's modes file. This uses no store."""

import os
from contextlib import suppress

from lsp_server.catalog import rules_files
from lsp_server.catalog.last_good import ignored_by
from lsp_server.diagnostics.surroundings import Neighbours
from lsp_server.model import limits
from lsp_server.model.deny import IGNORE_FILES, UNREADABLE, Deny
from lsp_server.model.modes import PROJECT_FILES
from lsp_server.system import disk


def neighbours_of(path: str) -> Neighbours:
    folder, name = os.path.split(os.path.abspath(path))
    if name not in PROJECT_FILES:
        return Neighbours(name)
    ignore_paths = {each: os.path.join(folder, each) for each in IGNORE_FILES}
    ignore_files = [(each, _ignored(path)) for each, path in ignore_paths.items() if os.path.lexists(path)]
    return Neighbours(
        name, tuple(rules_files.places_in(folder)), tuple(ignore_files), has_rival_files(folder)
    )


def has_rival_files(folder: str) -> bool:
    """Whether a folder has both kinds of project modes file, and they differ."""
    first, second = (os.path.join(folder, name) for name in PROJECT_FILES)
    return os.path.isfile(first) and os.path.isfile(second) and not rules_files.are_copies(first, second)


def _ignored(path: str) -> Deny:
    with suppress(OSError):
        return ignored_by(disk.read(path, limits.FILE_BYTES)) or UNREADABLE
    return UNREADABLE

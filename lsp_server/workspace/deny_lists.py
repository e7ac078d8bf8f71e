"""The `deny` lists that hold in every mode of a workspace."""

import os

from lsp_server.model.deny import Deny, DenySource
from lsp_server.store.files import FileReading
from lsp_server.system.folders import Folders
from lsp_server.system.paths import with_slashes
from lsp_server.workspace.sources import Sources


def for_every_mode(sources: Sources, folders: Folders) -> tuple[DenySource, ...]:
    """The system's policy comes first, since no exception lifts it."""
    found = [
        _source(reading)._replace(
            holder="policy" if os.path.dirname(reading.path) == folders.system else "file"
        )
        for reading in reversed(sources.settings_files)
    ]
    found += [_source(reading, root) for root, reading in sources.project_files.items()]
    if sources.global_file:
        found.append(_source(sources.global_file))
    for reading in sources.ignore_files:
        found.append(_source(reading, os.path.dirname(reading.path))._replace(holder="ignore file"))
    return tuple(source for source in found if source.deny != Deny())


def regex_of(sources: Sources, pattern: str) -> str | None:
    """Return a pattern's translation, which was stored with its file. Only a mode that is gone has none."""
    for reading in sources.readings:
        if pattern in reading.regexes:
            return reading.regexes[pattern]

    from lsp_server.diagnostics import wildcards  # slow to import

    return wildcards.regex_of(pattern)


def _source(reading: FileReading, root: str | None = None) -> DenySource:
    return DenySource(reading.deny, with_slashes(reading.path), root)

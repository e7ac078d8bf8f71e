"""The `deny` lists that hold in every mode of a workspace."""

import os
from collections.abc import Sequence

from lsp_server.catalog.sources import Sources, project_paths
from lsp_server.model.deny import IGNORE_FILES, Deny, DenySource
from lsp_server.store.file_changes import LastChange
from lsp_server.system.folders import Folders
from lsp_server.system.paths import with_slashes


def for_every_mode(
    sources: Sources, changes: Sequence[LastChange], folders: Folders
) -> tuple[DenySource, ...]:
    """Return the files' lists, and those that are retained. The system's policy comes first: no exception lifts it."""
    lists = [(reading.path, reading.deny) for reading in sources.readings]
    lists += [(change.path, deny) for change in changes for deny in change.retained]
    found = [_source(path, deny, sources, folders) for path, deny in lists if deny != Deny()]
    return tuple(sorted(found, key=lambda source: source.holder != "policy"))


def regex_of(sources: Sources, pattern: str) -> str | None:
    """Return a pattern's translation, which was stored with its file. Only one that has left its file has none."""
    for reading in sources.readings:
        if pattern in reading.regexes:
            return reading.regexes[pattern]

    from lsp_server.diagnostics import wildcards  # seldom needed

    return wildcards.regex_of(pattern)


def _source(path: str, deny: Deny, sources: Sources, folders: Folders) -> DenySource:
    folder, name = os.path.split(path)
    source = DenySource(deny, with_slashes(path))
    if path == folders.settings_files[-1]:
        return source._replace(holder="policy")
    if not any(path in project_paths(root.path) for root in sources.lineage):
        return source
    return source._replace(root=folder, holder="ignore file" if name in IGNORE_FILES else "file")

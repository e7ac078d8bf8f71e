"""Keeping the store's copy of the modes and settings files true to the disk."""

import os
from typing import NamedTuple

from lsp_server import __version__
from lsp_server.model import limits
from lsp_server.model.modes import GLOBAL_FILES, PROJECT_FILES, Source
from lsp_server.model.settings import Settings
from lsp_server.store import files
from lsp_server.store.database import Database
from lsp_server.workspace import disk
from lsp_server.workspace.places import Folders


class Sources(NamedTuple):
    """One reading of all the files that bear on a workspace."""

    settings: Settings
    modes_files: dict[Source, files.File]  # those that exist, highest precedence first
    problems: tuple[str, ...]
    stamps: dict[str, str]  # of every path that was looked at

    def is_current(self) -> bool:
        return all(disk.UNSETTLED != stamp == disk.stamp(path) for path, stamp in self.stamps.items())


def read_sources(database: Database, folders: Folders, root: str) -> Sources:
    stamps: dict[str, str] = {}

    def first(kind: Source | None, *paths: str) -> files.File | None:
        for path in paths:
            file = _in_step(database, path, kind)
            stamps[path] = file.stamp if file else disk.ABSENT
            if file:
                return file
        return None

    settings_files = [file for path in folders.settings_files if (file := first(None, path))]
    settings = Settings.from_tables(*(file.settings or {} for file in settings_files))
    global_paths = global_candidates(folders, settings)
    found: dict[Source, files.File | None] = {
        "project": first("project", *(os.path.join(root, name) for name in PROJECT_FILES)),
        "global": first("global", *global_paths),
    }
    modes_files = {source: file for source, file in found.items() if file}
    problems = [file.problem for file in (*settings_files, *modes_files.values()) if file.problem]
    if settings.global_modes_file and not found["global"]:
        problems.append(
            f"The setting global_modes_file names {global_paths[0]}, which does not exist. "
            "Until it does, a new session can only read."
        )
    return Sources(settings, modes_files, tuple(problems), stamps)


def global_candidates(folders: Folders, settings: Settings) -> list[str]:
    names = [settings.global_modes_file] if settings.global_modes_file else GLOBAL_FILES
    return [os.path.join(folders.config, os.path.expanduser(name.replace("\0", "?"))) for name in names]


def _in_step(database: Database, path: str, kind: Source | None) -> files.File | None:
    """The store's record of a file, read again if the file has changed. `kind` is None for settings."""
    known, stamp = files.get(database, path), disk.stamp(path)
    if disk.UNSETTLED != stamp == (known.stamp if known else disk.ABSENT):
        return known
    from lsp_server.workspace import loading  # brings in the parsers

    # The file is read under the lock, so that an older reading can never replace a newer one.
    with database.writing():
        known, stamp = files.get(database, path), disk.stamp(path)
        if stamp == disk.ABSENT:
            files.forget(database, path)
            return None
        content: bytes | OSError
        try:
            content = disk.read(path, limits.FILE_BYTES)
        except OSError as error:
            content = error
        digest = f"{__version__} {disk.digest(content) if isinstance(content, bytes) else content.errno}"
        if known and known.digest == digest:
            file = known._replace(stamp=stamp)
        elif kind is None:
            file = loading.load_settings(files.File(path, stamp, digest), content, known)
        else:
            file = loading.load_modes(database, files.File(path, stamp, digest), content, kind)
        if file != known:
            files.put(database, file)
        return file

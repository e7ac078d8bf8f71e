"""Keeping the store's copy of the modes and settings files true to the disk."""

import os
import time
from typing import Literal, NamedTuple

from lsp_server import store
from lsp_server.catalog import retention
from lsp_server.catalog.roots import Lineage
from lsp_server.model import limits
from lsp_server.model.deny import IGNORE_FILES
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.modes import GLOBAL_FILES, PROJECT_FILES, Scope
from lsp_server.model.settings import Settings
from lsp_server.model.words import one_line
from lsp_server.store import files
from lsp_server.store.database import Database
from lsp_server.store.files import Certainty, FileReading
from lsp_server.system import build, disk
from lsp_server.system.folders import Folders
from lsp_server.system.notify import notify

_SAVE_SECONDS = 0.25  # for which an editor may leave a file empty or missing, as it saves
_RETRY_SECONDS = 0.01

_FileKind = Literal[Scope, "settings", "ignore"]  # a scope stands for a modes file
_OF_A_PROJECT = ("project", "ignore")


class Sources(NamedTuple):
    """One reading of all the files that bear on a workspace."""

    lineage: Lineage
    settings: Settings
    settings_files: tuple[FileReading, ...]
    project_files: dict[str, FileReading]  # by root, the nearest first
    global_file: FileReading | None
    ignore_files: tuple[FileReading, ...]
    missing_file: str | None  # one that the settings name, and that does not exist
    stamps: dict[str, str]  # of every path that was looked at

    @property
    def modes_files(self) -> list[tuple[Scope, FileReading]]:
        """Highest precedence first."""
        found: list[tuple[Scope, FileReading]] = [("project", each) for each in self.project_files.values()]
        if self.global_file:
            found.append(("global", self.global_file))
        return found

    @property
    def readings(self) -> list[FileReading]:
        return [*self.settings_files, *(reading for _, reading in self.modes_files), *self.ignore_files]

    @property
    def certainty(self) -> Certainty:
        """The least of any file's. A missing file may be a typo for one that restricts the default mode."""
        certainties = {reading.certainty for reading in self.readings}
        if "doubtful" in certainties or self.missing_file:
            return "doubtful"
        return "provisional" if "provisional" in certainties else "sure"

    @property
    def problems(self) -> list[str]:
        problems = [reading.problem for reading in self.readings if reading.problem]
        if self.missing_file:
            problems.append(
                f"The setting global_modes_file names {one_line(self.missing_file, 500)}, which does not exist. "
                "Until it does, a new session can only read."
            )
        return problems

    def of_parent(self) -> "Sources":
        own = self.lineage[0].path
        above = {root: reading for root, reading in self.project_files.items() if root != own}
        ignored = tuple(each for each in self.ignore_files if os.path.dirname(each.path) != own)
        stamps = {path: stamp for path, stamp in self.stamps.items() if path not in project_paths(own)}
        return self._replace(
            lineage=self.lineage[1:], project_files=above, ignore_files=ignored, stamps=stamps
        )

    def is_current(self) -> bool:
        return all(disk.is_unchanged(path, stamp) for path, stamp in self.stamps.items())

    def is_stored(self, database: Database) -> bool:
        """Whether the store still has these readings, and no other process has since stored a newer one."""
        stored = (_usable(files.readings(database, path)) for path in self.stamps)
        return {each.serial for each in stored if each} == {each.serial for each in self.readings}


def read_sources(database: Database, folders: Folders, lineage: Lineage, now: float) -> Sources:
    """Read the files. Those that have changed are parsed, so do not call this in a transaction."""
    stamps: dict[str, str] = {}
    news: list[tuple[str, str]] = []  # each loosening, with its workspace

    def first(kind: _FileKind, *paths: str, over: FileReading | None = None) -> FileReading | None:
        for path in paths:
            root = os.path.dirname(path) if kind in _OF_A_PROJECT else lineage[0].path
            reading, loosening = _refreshed(database, path, kind, root, now, over)
            if loosening and not database.is_copy:
                news.append((loosening, root))
            stamps[path] = reading.stamp if reading else disk.ABSENT
            if reading:
                return reading
        return None

    settings_files = [reading for path in folders.settings_files if (reading := first("settings", path))]
    settings = Settings.from_tables(*(reading.settings or {} for reading in settings_files))
    global_paths = global_candidates(folders, settings)
    global_file = first("global", *global_paths)
    project_files = {}
    for root in lineage:
        if reading := first(
            "project", *(os.path.join(root.path, name) for name in PROJECT_FILES), over=global_file
        ):
            project_files[root.path] = reading
    missing = global_paths[0] if settings.global_modes_file and not global_file else None
    ignore_paths = [os.path.join(root.path, name) for root in lineage for name in IGNORE_FILES]
    ignore_files = tuple(reading for path in ignore_paths if (reading := first("ignore", path)))
    for text, place in news:
        notify(settings.notify_command, text, workspace=place)
    return Sources(
        lineage, settings, tuple(settings_files), project_files, global_file, ignore_files, missing, stamps
    )


def project_paths(root: str) -> list[str]:
    """Return the paths of the files that can set limits at a root."""
    return [os.path.join(root, name) for name in (*PROJECT_FILES, *IGNORE_FILES)]


def global_candidates(folders: Folders, settings: Settings) -> list[str]:
    names = [settings.global_modes_file] if settings.global_modes_file else GLOBAL_FILES
    return [os.path.join(folders.config, os.path.expanduser(name.replace("\0", "?"))) for name in names]


def _own(readings: list[FileReading]) -> FileReading | None:
    return next((reading for reading in readings if reading.checker == build.fingerprint()), None)


def _usable(readings: list[FileReading]) -> FileReading | None:
    """Return our own reading or, of a file that can no longer be read, the newest."""
    return _own(readings) or next(iter(readings), None)


def _refreshed(
    database: Database, path: str, kind: _FileKind, root: str, now: float, over: FileReading | None
) -> tuple[FileReading | None, str | None]:
    """Return the store's reading of a file, made anew if the file has changed, and news of any loosening.

    A project's file is also read anew if its modes may extend those of `over`, the global file, and that has changed.
    The file is parsed before the store is locked. If another process stores a reading meanwhile, this
    starts over, so that an older reading never replaces a newer one.
    """
    while True:
        known = files.readings(database, path)
        own, newest = _own(known), next(iter(known), None)
        if own and disk.is_unchanged(path, own.stamp) and own.is_made_over(over):
            return own, None
        if not known and disk.stamp(path) == disk.ABSENT:
            return None, None
        if kind in _OF_A_PROJECT and not os.path.isdir(root) and (last := _usable(known)):
            return last._replace(stamp=disk.ABSENT), None  # a project that was moved away has lost no limit
        reading, entries = _read(database, path, kind, known, over)
        if reading == own and (reading or not known):
            return own, None
        has_changed = (reading and reading.digest) != (newest and newest.digest)
        change = retention.attributed(database, path, has_changed=has_changed)
        if over and own and not (has_changed or own.is_made_over(over)):
            change = change._replace(is_by_git=store.file_changes.get(database, over.path).is_by_git)
        with database.writing():
            if files.readings(database, path) == known:
                _store(database, known, reading, entries)
                # A new build may read the same text otherwise. That is no change of the file.
                loosening = retention.record(database, change, newest if has_changed else None, reading)
                if loosening:
                    store.events.add(database, root, DEFAULT_SESSION, now, "loosened", loosening)
                return reading, loosening["text"] if loosening else None


def _read(
    database: Database, path: str, kind: _FileKind, known: list[FileReading], over: FileReading | None
) -> tuple[FileReading | None, list[files.StoredMode] | None]:
    """A new reading, unless the file is gone, and its entries if those are new."""
    previous = known[0] if known else None
    stamp, content = _saved_content(path, had_content=bool(previous and previous.digest != disk.digest(b"")))
    if stamp == disk.ABSENT:
        return None, None
    digest = disk.digest(content) if isinstance(content, bytes) else str(content.errno)
    if (own := _own(known)) and own.digest == digest and own.is_made_over(over):
        return own._replace(stamp=stamp), None

    from lsp_server.catalog import last_good  # brings in the parsers

    reading = FileReading(path, build.fingerprint(), stamp, digest, serial=os.urandom(8).hex())
    entries = None
    if kind == "settings":
        reading = last_good.load_settings(reading, content, previous)
    elif kind == "ignore":
        reading = last_good.load_ignore_file(reading, content, previous)
    else:
        reading, entries = last_good.load_modes(database, reading, content, kind, previous, over)
    return last_good.with_regexes(reading, entries or []), entries


def _saved_content(path: str, *, had_content: bool) -> tuple[str, bytes | OSError]:
    """Return the file's stamp and content. One that has just become empty or missing is given a moment to return."""
    deadline = time.monotonic() + _SAVE_SECONDS
    while True:
        stamp = disk.stamp(path)
        content: bytes | OSError
        try:
            content = disk.read(path, limits.FILE_BYTES)
        except OSError as error:
            content = error
        is_gap = stamp == disk.ABSENT or content == b"" or not os.path.lexists(path)
        if not (had_content and is_gap) or time.monotonic() > deadline:
            return stamp, content
        time.sleep(_RETRY_SECONDS)


def _store(
    database: Database,
    known: list[FileReading],
    reading: FileReading | None,
    entries: list[files.StoredMode] | None,
) -> None:
    if reading is None:
        for old in known:
            files.forget(database, old)
        return
    files.put(database, reading)
    if entries is not None:
        files.put_entries(database, reading, entries)

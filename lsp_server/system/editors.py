"""What the user's editors have told us: which files have unsaved changes, and when each was last saved.

Each fact is an empty file, named by a digest of the path. So a keystroke never waits for the store.
"""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress

from lsp_server.system import disk
from lsp_server.system.locks import Presence


class Editors:
    def __init__(self, folder: str, presence: Presence, clock: Callable[[], float]) -> None:
        self._folder, self._presence, self._clock = folder, presence, clock
        self._unsaved: set[str] = set()  # in our own editor

    def set_unsaved(self, path: str, is_unsaved: bool) -> None:
        """Note that our own editor has unsaved changes to a file. That ends with this process."""
        if is_unsaved == (path in self._unsaved):
            return
        with suppress(OSError, ValueError):
            mark = f"{self._mark_of(path)}.{self._presence.announce()}"
            if is_unsaved:
                self._touch(mark)
                self._unsaved.add(path)
            else:
                self._unsaved.remove(path)
                os.remove(mark)

    def unsaved_among(self, paths: Iterable[str]) -> list[str]:
        marks = (name.partition(".") for name in self._names())
        unsaved = {name for name, _, editor in marks if editor and self._presence.is_alive(editor)}
        return [path for path in paths if unsaved and _name_of(path) in unsaved]

    def note_save(self, path: str) -> None:
        with suppress(OSError, ValueError):
            self._touch(self._mark_of(path))

    def was_saved_since(self, path: str, time: float) -> bool:
        with suppress(OSError):
            return os.path.getmtime(self._mark_of(path)) > time
        return False

    def forget_before(self, time: float) -> None:
        for name in self._names():
            mark, editor = os.path.join(self._folder, name), name.partition(".")[2]
            with suppress(OSError):
                if os.path.getmtime(mark) < time and not (editor and self._presence.is_alive(editor)):
                    os.remove(mark)

    def _names(self) -> list[str]:
        return os.listdir(self._folder) if os.path.isdir(self._folder) else []

    def _mark_of(self, path: str) -> str:
        return os.path.join(self._folder, _name_of(path))

    def _touch(self, mark: str) -> None:
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        open(mark, "wb").close()
        now = self._clock()
        os.utime(mark, (now, now))


def _name_of(path: str) -> str:
    """Name a file. Case is ignored, since macOS and Windows ignore it."""
    return disk.digest(os.fsencode(os.path.realpath(path).lower()))

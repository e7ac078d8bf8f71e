"""Planning an undo: what each of its files is to become, and the steps that lead there."""

import asyncio
import os
from collections.abc import Sequence

from lsp_server.changes.contents import FOLDER, NOTHING, content_at
from lsp_server.changes.journal import JournalStep
from lsp_server.changes.listing import ChangedFile
from lsp_server.changes.reverting import reverted
from lsp_server.changes.scanning import read_version
from lsp_server.changes.staging import Conflict, Staging
from lsp_server.model.changes import ABSENT, Change, Version
from lsp_server.model.words import quoted
from lsp_server.system.blobs import Blobs, digest_of
from lsp_server.system.checkouts import upward
from lsp_server.system.paths import with_slashes
from lsp_server.workspace.process import Process

_EMPTY = digest_of(b"")


class Plan(Staging):
    def __init__(self, process: Process, files: Sequence[ChangedFile], folder: str) -> None:
        super().__init__(
            _folder_holding(files), os.path.join(folder, "copies"), os.path.join(folder, "results")
        )
        self._blobs, self._now = Blobs(process.folders.blobs), process.clock()
        self._files = {with_slashes(os.path.relpath(file.file, self.top)): file for file in files}
        self._current: dict[str, Version] = {}
        self._wanted: dict[str, Version] = {}

    async def steps(self) -> list[JournalStep]:
        """Return the steps, in order. May raise Conflict."""
        for path in self._files:
            self._current[path] = self._version_of(path)
            await asyncio.sleep(0)
        self._follow_renames()
        removals, writes = [], []
        for path, file in self._files.items():
            if path not in self._wanted:
                self._wanted[path] = reverted(self._blobs, self._current[path], file.steps)
            if self._wanted[path] == self._current[path]:
                continue
            if self._wanted[path] == ABSENT:
                removals.append(JournalStep(path, self.read(path), NOTHING))
            else:
                writes.append(self._write(path))
            await asyncio.sleep(0)
        return self.with_folders(removals, writes)

    def as_changes(self, id: str) -> list[Change]:
        """Return the plan as the steps of an undo, by which it can be reversed."""
        return [
            file.last._replace(
                id=None,
                before=self._current[path],
                after=self._wanted[path],
                at=self._now,
                call=id,
                is_sure=True,
                is_breach=False,
                warning=None,
                made_by=id,
            )
            for path, file in self._files.items()
        ]

    def _version_of(self, path: str) -> Version:
        """Read a file, and keep it for a redo."""
        if self.read(path) in (NOTHING, FOLDER):
            return ABSENT
        copy = os.path.join(self.copies, path)
        version, content = read_version(copy, os.lstat(copy))
        if content is None:
            raise Conflict(f"{quoted(path)} has become too large to keep a copy of.")
        self._blobs.put(content)
        return version

    def _follow_renames(self) -> None:
        """Take a file that the agent has renamed back to its first name, with the edits that came later."""
        removed = {
            (file.last.call, file.last.before.digest): path
            for path, file in self._files.items()
            if file.last.after == ABSENT == self._current[path] and file.last.before.digest != _EMPTY
        }
        for path, file in self._files.items():
            if self._current[path] in (ABSENT, file.last.after):
                continue
            name, steps = path, list(file.steps)
            while steps and steps[0].before == ABSENT:
                earlier = removed.pop((steps[0].call, steps[0].after.digest), None)
                if earlier is None:
                    break
                self._wanted[name] = ABSENT
                name, steps = earlier, [*self._files[earlier].steps[:-1], *steps[1:]]
            if name != path:
                self._wanted[name] = reverted(self._blobs, self._current[path], steps)

    def _write(self, path: str) -> JournalStep:
        wanted = self._wanted[path]
        content = self._blobs.get(wanted.digest)
        if content is None:
            raise Conflict(f"The copy of {quoted(path)} is lost.")
        if wanted.kind == "link":
            link = os.path.join(self.results, path)
            os.makedirs(os.path.dirname(link), exist_ok=True)
            os.symlink(os.fsdecode(content), link)
        else:
            self.write(path, content, wanted.permissions, like=path)
        before = NOTHING if self._current[path] == ABSENT else self.read(path)
        return JournalStep(path, before, content_at(self.results, path))


def _folder_holding(files: Sequence[ChangedFile]) -> str:
    """Return the deepest folder that exists, and holds some files and their checkouts."""
    try:
        common = os.path.commonpath(
            [each for file in files for each in (file.last.top, os.path.dirname(file.file))]
        )
    except ValueError:
        raise Conflict("The files are on several drives. Name those of one.") from None
    return next(filter(os.path.isdir, upward(common)), common)

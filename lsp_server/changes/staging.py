"""Preparing a change to the user's files, from their real bytes. Nothing of theirs is changed here."""

import os
import shutil
import tempfile
from pathlib import Path

from lsp_server.changes import contents
from lsp_server.changes.contents import FOLDER, NOTHING, Content, content_at, parents
from lsp_server.changes.journal import JournalStep
from lsp_server.model.words import quoted
from lsp_server.system import git
from lsp_server.system.programs import ProgramFailed


class Conflict(Exception):
    """Why the user's files, as they are now, cannot take a change."""


class Staging:
    """Two folders that hold only the files concerned: as they were read, and as they are to become."""

    def __init__(self, top: str, copies: str, results: str) -> None:
        self.top, self.copies, self.results = top, copies, results

    def read(self, path: str) -> Content:
        """Copy one of the user's files, once. A merge works on the copy, so a later save is noticed."""
        if (known := content_at(self.copies, path)).kind in ("file", "link"):
            return known
        found = content_at(self.top, path)
        if found.kind == "other":
            raise Conflict(f"{quoted(path)} is in the way.")
        if found in (NOTHING, FOLDER):
            return found
        copy(Path(self.top, path), Path(self.copies, path))
        return content_at(self.copies, path)

    def write(self, path: str, content: bytes, permissions: int, *, like: str) -> None:
        """Stage a file. If the user's file `like` has been read, it gets its owner and extended attributes."""
        result = Path(self.results, path)
        result.parent.mkdir(parents=True, exist_ok=True)
        if content_at(self.copies, like).kind == "file":
            copy(Path(self.copies, like), result)
            result.chmod(0o600)
        result.write_bytes(content)
        result.chmod(permissions)

    def with_folders(self, removals: list[JournalStep], writes: list[JournalStep]) -> list[JournalStep]:
        """Add the steps that remove the folders left empty, and make those that new files need."""
        top, gone = self.top, {step.path for step in removals}
        needed = {parent for step in writes for parent in parents(step.path)}
        candidates = {parent for path in gone for parent in parents(path)} - needed
        emptied = []
        for folder in sorted(candidates, reverse=True):  # a folder comes after all that is in it
            if all(f"{folder}/{name}" in gone for name in os.listdir(os.path.join(top, folder))):
                shutil.copymode(os.path.join(top, folder), os.path.join(self.copies, folder))
                emptied.append(JournalStep(folder, FOLDER, NOTHING))
                gone.add(folder)
        new_folders = [folder for folder in sorted(needed) if content_at(top, folder) != FOLDER]
        for path in (*new_folders, *(step.path for step in writes if step.before == NOTHING)):
            if path not in gone and content_at(top, path) != NOTHING:
                raise Conflict(f"{quoted(path)} is in the way.")
        return [
            *removals,
            *emptied,
            *(JournalStep(folder, NOTHING, FOLDER) for folder in new_folders),
            *writes,
        ]


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    contents.copy(str(source), str(target))


def merged(mine: bytes, base: bytes, theirs: bytes) -> bytes | None:
    """Merge two versions of `base` by line. Return None if they conflict, or are binary. May raise Conflict."""
    if mine == base:
        return theirs
    if theirs in (base, mine):
        return mine
    with tempfile.TemporaryDirectory() as folder:
        sides = {"mine": mine, "base": base, "theirs": theirs}
        for name, content in sides.items():
            Path(folder, name).write_bytes(content)
        try:
            return git.run(folder, "merge-file", "--stdout", *sides)
        except ProgramFailed as failure:
            if failure.output is None:
                raise Conflict(f"Merging with later edits takes Git, and {failure}") from failure
            return None

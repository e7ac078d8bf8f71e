"""What `install` notes about a file, so that `uninstall` can give it its exact bytes back.

Taking our entry out cannot tell an empty section that the user had from one that we made, nor whether the
file ended in a line break. So where that would not restore the file, the difference is kept.
"""

import json
import os
from typing import NamedTuple

from lsp_server.model import limits
from lsp_server.model.refusal import Refusal
from lsp_server.syntax.edits import common_ends
from lsp_server.system import disk, saving
from lsp_server.system.saving import FileChange


class Receipt(NamedTuple):
    digest: str  # of the file with our entry taken out
    start: int  # from here to `end` in that text, the user had `original`
    end: int
    original: str

    @classmethod
    def between(cls, without_ours: str, original: str) -> "Receipt":
        head, tail = common_ends(without_ours, original)
        return cls(
            digest=disk.digest(without_ours.encode()),
            start=head,
            end=len(without_ours) - tail,
            original=original[head : len(original) - tail],
        )

    def restored(self, without_ours: str) -> str | None:
        """Return the user's own text, or None if they have changed the file since."""
        if disk.digest(without_ours.encode()) != self.digest:
            return None
        return without_ours[: self.start] + self.original + without_ours[self.end :]


class Receipts:
    def __init__(self, state_folder: str) -> None:
        self._state_folder = state_folder
        self._folder = os.path.join(state_folder, "installed")

    def get(self, path: str) -> Receipt | None:
        try:
            return Receipt(*json.loads(self._stored(path)))
        except (ValueError, TypeError):
            return None

    def change(self, path: str, receipt: Receipt | None) -> list[FileChange]:
        """Return the change that keeps `receipt` for a file, or drops the one that it has."""
        before = self._stored(path)
        if receipt:
            return [FileChange(self._path(path), before, json.dumps(receipt))]
        return [FileChange(self._path(path), before, None)] if before else []

    def make_folder(self) -> None:
        """Create the folder, for the user alone: a receipt can hold a piece of a private file."""
        try:
            for folder in (self._state_folder, self._folder):
                os.makedirs(folder, mode=0o700, exist_ok=True)
        except OSError as error:
            raise Refusal("write-failed", f"{self._folder} cannot be made: {error.strerror}.") from error

    def _path(self, path: str) -> str:
        return os.path.join(self._folder, disk.digest(os.fsencode(path)))

    def _stored(self, path: str) -> str:
        return saving.read_text(self._path(path), limits.CONFIG_BYTES)

"""The record of a change to many files, from which any process can roll it back."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server.changes import contents
from lsp_server.changes.contents import Content
from lsp_server.system import saving


class JournalStep(NamedTuple):
    """One change to one path. A folder that becomes a file takes two."""

    path: str
    before: Content
    after: Content


class Journal(NamedTuple):
    """It is of a run's apply, or else of an undo."""

    top: str  # where each step's path starts
    copies: str  # the folder that has each of the user's files as it was
    steps: Sequence[JournalStep]
    run: str | None = None  # its id
    tree: str | None = None  # the run's `applied`, once the apply is complete
    undo: str | None = None  # its id
    is_redo: bool = False  # that undo is being reversed

    @classmethod
    def load(cls, path: str) -> "Journal":
        with open(path, "rb") as file:
            fields = json.load(file)
        steps = [
            JournalStep(name, Content(*before), Content(*after))
            for name, before, after in fields.pop("steps")
        ]
        return cls(**fields, steps=steps)

    def save(self, path: str) -> None:
        saving.replace(path, json.dumps(self._asdict()).encode(), expected=b"")

    def roll_back(self, steps: Sequence[JournalStep]) -> list[str]:
        """Take back those of `steps` that were made. Returns the paths that are not as they were.

        A file that someone has changed since is left alone.
        """
        for step in steps:
            contents.remove_draft(self.top, step.path)
        for path, before, after in reversed(steps):
            with suppress(OSError):
                contents.replace(self.top, path, expected=after, wanted=before, source=self.copies)
        originals = {step.path: step.before for step in reversed(steps)}
        return sorted(path for path, original in originals.items() if not self._holds(path, original))

    def _holds(self, path: str, content: Content) -> bool:
        try:
            return contents.content_at(self.top, path) == content
        except OSError:
            return False

"""From the files of an installer to the changes that install or uninstall it."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from lsp_server.install.receipts import Receipt, Receipts
from lsp_server.model import limits
from lsp_server.model.decoding import BOM
from lsp_server.model.refusal import Refusal
from lsp_server.system import saving
from lsp_server.system.saving import FileChange


class Unusable(Exception):
    """Why a file cannot be edited safely."""


class ConfigFile(NamedTuple):
    """A file of another program. In both functions, empty text stands for no file."""

    path: str
    add: Callable[[str], str]  # puts our entry in, or repairs it
    remove: Callable[[str], str]
    empty: str = ""  # what the program takes for a file with nothing in it


class Setup(NamedTuple):
    """What an installer returns."""

    files: Sequence[ConfigFile]
    steps_left: Sequence[str]  # what the user still has to do
    runs_a_shell: bool = True  # the agent runs the hook as a shell line, and not as a program
    obstacles: Callable[[], Iterable[str]] = tuple  # finds what else keeps this agent from running the hook


class Plan:
    def __init__(self, state_folder: str) -> None:
        self.changes: list[FileChange] = []
        self._receipts = Receipts(state_folder)
        self._receipt_changes: list[FileChange] = []

    @classmethod
    def to_install(cls, setup: Setup, state_folder: str) -> "Plan":
        plan = cls(state_folder)
        for file in setup.files:
            plan._add_to(file)
        return plan

    @classmethod
    def to_uninstall(cls, setup: Setup, state_folder: str) -> "Plan":
        plan = cls(state_folder)
        for file in setup.files:
            plan._remove_from(file)
        return plan

    def carry_out(self) -> None:
        """Make all of the changes, or none."""
        if self._receipt_changes:
            self._receipts.make_folder()
        saving.write_all([*self.changes, *self._receipt_changes])

    def _add_to(self, file: ConfigFile) -> None:
        before = read_config(file.path)
        after = _edited(file, file.add, before)
        if after == before:
            return
        self.changes.append(FileChange(file.path, before, after))
        if _edited(file, file.remove, before) != before:
            return  # our entry was only repaired, so the receipt from the first install still applies
        without_ours = _edited(file, file.remove, after)
        needs_receipt = os.path.exists(file.path) and (without_ours != before or not before)
        receipt = Receipt.between(without_ours, before) if needs_receipt else None
        self._receipt_changes += self._receipts.change(file.path, receipt)

    def _remove_from(self, file: ConfigFile) -> None:
        before = read_config(file.path)
        without_ours = _edited(file, file.remove, before)
        if without_ours == before:
            return
        receipt = self._receipts.get(file.path)
        original = receipt.restored(without_ours) if receipt else None
        after: str | None
        if original is not None:
            after = original
        elif without_ours:
            after = without_ours
        else:
            after = file.empty if os.path.islink(file.path) else None
        self.changes.append(FileChange(file.path, before, after))
        self._receipt_changes += self._receipts.change(file.path, None)


def read_config(path: str) -> str:
    """Return the text of another program's file, or empty text if there is none."""
    return saving.read_text(path, limits.CONFIG_BYTES)


def _edited(file: ConfigFile, edit: Callable[[str], str], text: str) -> str:
    """Apply `edit` to what follows any byte order mark."""
    mark = BOM if text.startswith(BOM) else ""
    try:
        edited = edit(text.removeprefix(mark))
        edited.encode()
    except Unusable as error:
        raise Refusal("file-broken", f"{file.path} was left as it is, because {error}.") from None
    except UnicodeEncodeError:
        message = f"{file.path} was left as it is, because it cannot name a folder whose name is not UTF-8."
        raise Refusal("write-failed", message) from None
    if mark and not edited and text != mark:
        edited = file.empty
    return mark + edited

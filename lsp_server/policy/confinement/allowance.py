"""What a confined command may write, and may not read.

The kernel's rules only grant, and a rule on a folder holds for all below it. So a folder that holds a barrier is
granted entry by entry, and nothing can be added to it or removed from it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.policy.calls import Context
from lsp_server.policy.confinement.barriers import Barriers
from lsp_server.policy.confinement.covering import ANY_REST, covering
from lsp_server.policy.tree import EMPTY, Tree, above

Select = Callable[[str, list[str]], list[str]]  # the texts that a pattern matches; may raise MatchTimeout


class Survey(NamedTuple):
    """What has been found on the disk. Paths are real."""

    tree: Tree
    roots: Sequence[str]  # of the checkouts in which the mode may edit
    scratch: Sequence[str]


class Allowance(NamedTuple):
    writable: list[str]  # files, and folders with all that is below them
    unreadable: set[str]


def allowance(modes: Sequence[Mode], survey: Survey, context: Context, select: Select) -> Allowance:
    """Return the allowance under a mode, followed by its ceilings."""
    barriers = Barriers(modes, context)
    unreadable = barriers.unreadable(survey.tree)
    barred = unreadable | barriers.unwritable(survey.tree)
    # A new file in a root could be a modes file, and one in the home folder a start-up file.
    mixed = above(barred) | above(f"{folder}/_" for folder in (*survey.roots, context.home))
    grants = _Grants(survey.tree, barred, mixed)

    scratch = [folder for folder in survey.scratch if folder not in barred and not barriers.bars(folder)]
    folders, files = grants.under(scratch, is_whole=lambda _: True)
    if all(mode.edits for mode in modes):
        edits = _Edits(modes, context, select)
        edited_folders, others = grants.under(survey.roots, edits.covered(list(survey.tree)).__contains__)
        folders += edited_folders
        files += edits.matching(others)
    return Allowance(_outermost(folders, [f"{folder}/{name}" for folder, name in files]), unreadable)


class _File(NamedTuple):
    folder: str
    name: str


class _Grants(NamedTuple):
    tree: Tree
    barred: set[str]
    mixed: set[str]  # the folders that cannot be granted whole

    def under(self, tops: Sequence[str], is_whole: Callable[[str], bool]) -> tuple[list[str], list[_File]]:
        """Return the folders that can be granted whole, and the other files that are not barred."""
        whole, files, waiting = [], list[_File](), list(tops)
        while waiting:
            folder = waiting.pop()
            if folder not in self.mixed and is_whole(folder):
                whole.append(folder)
                continue
            entries = self.tree.get(folder, EMPTY)
            files += [_File(folder, name) for name in entries.files if f"{folder}/{name}" not in self.barred]
            waiting += {f"{folder}/{name}" for name in entries.folders} - self.barred
        return whole, files


class _Edits(NamedTuple):
    """What every one of the modes may edit."""

    modes: Sequence[Mode]
    context: Context
    select: Select

    def covered(self, folders: list[str]) -> set[str]:
        files = [_File(folder, ANY_REST) for folder in folders]
        for mode in self.modes:
            files = list(self._allowed(mode, mode.file_regex and covering(mode.file_regex), files))
        return {file.folder for file in files}

    def matching(self, files: list[_File]) -> list[_File]:
        for mode in self.modes:
            files = list(self._allowed(mode, mode.file_regex, files))
        return files

    def _allowed(self, mode: Mode, pattern: str | None, files: list[_File]) -> Iterator[_File]:
        samples = {
            folder: self.context.in_project(f"{folder}/_", mode) for folder in {file.folder for file in files}
        }
        named = [(file, sample[:-1] + file.name) for file in files if (sample := samples[file.folder])]
        names = [name for _, name in named]
        matched = set(self.select(pattern, names) if pattern else names)
        return (file for file, name in named if name in matched)


def _outermost(folders: list[str], files: list[str]) -> list[str]:
    """Leave out what lies in a granted folder. An earlier command's child could swap it for a link to anywhere."""
    granted = set(folders)
    return [path for path in sorted({*folders, *files}) if granted.isdisjoint(above([path]))]

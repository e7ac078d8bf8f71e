"""What `.gitignore` and its like keep from a search."""

import posixpath
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from lsp_server.model.globs import longest_literal
from lsp_server.policy.calls import Context
from lsp_server.policy.shell.programs.scanning import fits_as_in_git
from lsp_server.policy.shell.programs.searchers import GITIGNORE


class _Line(NamedTuple):
    pattern: str
    ignores: bool  # if not, it starts with `!`
    literal: str


class _IgnoreFile(NamedTuple):
    name: str
    folder: str  # where its patterns start, with a last `/`
    lines: list[_Line]  # the last first


class Ignores(NamedTuple):
    """The ignore files that hold in one folder."""

    obeyed: tuple[str, ...]  # their names; the first counts most
    files: tuple[_IgnoreFile, ...] = ()  # the first that has a say decides
    is_in_repository: bool = False

    @classmethod
    def above(cls, folder: str, obeyed: tuple[str, ...], context: Context) -> "Ignores":
        """Return those that a real folder inherits."""
        parent = posixpath.dirname(folder)
        if not obeyed or parent in ("", folder):
            return cls(obeyed)
        names = [name for name in (".git", *obeyed) if context.disk.kind_of(posixpath.join(parent, name))]
        return cls.above(parent, obeyed, context).entering(parent, names, context)

    def entering(self, folder: str, names: list[str], context: Context) -> "Ignores":
        """Return those that hold in a folder, given the names in it. Git's count only in their own repository."""
        files, is_in_repository, start = list(self.files), self.is_in_repository, posixpath.join(folder, "")
        if GITIGNORE in self.obeyed and ".git" in names:
            shared = (f"{start}.git/info/exclude", f"{context.home}/.config/git/ignore")
            files = [file for file in files if file.name != GITIGNORE]
            files += [_IgnoreFile(GITIGNORE, start, _lines(path, context)) for path in shared]
            is_in_repository = True
        for name in self.obeyed:
            if name in names and (is_in_repository or name != GITIGNORE):
                files.insert(0, _IgnoreFile(name, start, _lines(start + name, context)))
        files.sort(key=lambda file: self.obeyed.index(file.name))
        return Ignores(self.obeyed, tuple(files), is_in_repository)

    def without_paths(self) -> "Ignores":
        """Drop the patterns that name a path. Given several folders, ripgrep 13 misreads those that it inherits."""
        files = (
            file._replace(
                lines=[line for line in file.lines if not (line.ignores and "/" in line.pattern[1:-1])]
            )
            for file in self.files
        )
        return self._replace(files=tuple(files))

    def choice(self, path: str, *, is_folder: bool) -> bool | None:
        """Return False for a real path that is ignored, and True for one that a `!` names."""
        for file in self.files:
            inner = path.removeprefix(file.folder)
            for pattern, ignores, literal in file.lines:
                if literal in inner and fits_as_in_git(pattern, inner, is_folder=is_folder):
                    return not ignores
        return None


def git_ignores(context: Context) -> Callable[[str, bool], bool]:
    """Return a test of whether Git ignores a real path, given whether that is a folder."""
    inside = cache(lambda folder: Ignores.above(posixpath.join(folder, "_"), (GITIGNORE,), context))
    return lambda path, is_folder: inside(posixpath.dirname(path)).choice(path, is_folder=is_folder) is False


def _lines(path: str, context: Context) -> list[_Line]:
    found = []
    for line in reversed(context.disk.lines(path)):
        pattern = re.sub(r"(?<!\\) +$", "", line.removeprefix("!"))
        if pattern and not line.startswith("#"):
            found.append(_Line(pattern, not line.startswith("!"), longest_literal(pattern)))
    return found

"""Telling a Git checkout, a linked worktree and a submodule apart, from the files alone."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lsp_server.system.paths import temporary_folders

_SUBMODULE = re.compile(r".*[/\\]modules[/\\](?!.*[/\\]worktrees[/\\][^/\\]*$)")
_READ_AT_MOST = 65_536  # bytes of one of Git's files


class Birth(NamedTuple):
    """What tells a project from an earlier one at the same path."""

    inode: int
    created: int  # when Git set the checkout up, or 0 if that is not known

    @classmethod
    def parse(cls, text: str) -> "Birth":
        return cls(*map(int, text.split()))

    def __str__(self) -> str:
        return f"{self.inode} {self.created}"

    def matches(self, other: "Birth") -> bool:
        """A new folder often gets an old one's inode, so that counts only where Git tells nothing."""
        if self.created and other.created:
            return self.created == other.created
        return self.inode == other.inode


def upward(folder: str) -> Iterator[str]:
    """Yield `folder`, and each folder above it."""
    yield folder
    while (above := os.path.dirname(folder)) != folder:
        yield (folder := above)


def is_checkout(folder: str) -> bool:
    """Whether `folder` is the top of a repository or of a worktree. A submodule is part of the one around it."""
    git = os.path.join(folder, ".git")
    if os.path.isfile(git):
        return not _SUBMODULE.match(_first_line(git))
    if folder in temporary_folders():  # an agent's sandbox leaves an empty `.git` there
        return os.path.exists(os.path.join(git, "HEAD"))
    return os.path.isdir(git)


def checkout_holding(path: str) -> str | None:
    return next(filter(is_checkout, upward(path)), None)


def git_folder(checkout: str) -> str | None:
    """Return the folder that holds a checkout's own HEAD and index."""
    git = os.path.join(checkout, ".git")
    if os.path.isdir(git):
        return git
    link = _first_line(git)
    if not link.startswith("gitdir:"):
        return None
    return os.path.realpath(os.path.join(checkout, link.removeprefix("gitdir:").strip()))


def common_folder(checkout: str) -> str | None:
    """Return the repository that a linked worktree shares, or None if `checkout` is no such worktree."""
    own = git_folder(checkout)
    if own is None:
        return None
    if common := _first_line(os.path.join(own, "commondir")):
        return os.path.realpath(os.path.join(own, common))
    # A worktree goes on naming the old place of a repository that was moved.
    repository, name = os.path.split(os.path.dirname(own))
    return repository if name == "worktrees" and not os.path.exists(own) else None


def repository_of(checkout: str) -> str | None:
    """Return the Git folder that all checkouts of one repository share."""
    return common_folder(checkout) or git_folder(checkout)


def is_bare(repository: str) -> bool:
    return _setting(repository, "bare") == "true"


def main_checkout(worktree: str) -> str | None:
    """Return the checkout that a linked worktree was made from, if the repository says which that is."""
    repository = common_folder(worktree)
    if repository is None or not os.path.exists(git_folder(worktree) or "") or is_bare(repository):
        return None
    if os.path.basename(repository) == ".git":
        return os.path.dirname(repository)
    submodule = _setting(repository, "worktree")
    return submodule and os.path.realpath(os.path.join(repository, submodule))


def worktrees_of(checkout: str) -> Iterator[str]:
    """Yield the linked worktrees of a checkout's repository."""
    if repository := repository_of(checkout):
        with suppress(OSError), os.scandir(os.path.join(repository, "worktrees")) as entries:
            for entry in entries:
                if link := _first_line(os.path.join(entry.path, "gitdir")):
                    yield os.path.realpath(os.path.join(entry.path, os.path.dirname(link)))


def former_places(checkout: str) -> Iterator[str]:
    """Yield where a repository was before a rename, as its worktrees that were not repaired still say."""
    for worktree in worktrees_of(checkout):
        if (place := common_folder(worktree)) and not os.path.exists(git_folder(worktree) or ""):
            yield place


def identity(folder: str) -> str | None:
    """Return a text that stays the same when a folder is renamed."""
    try:
        found = os.stat(folder)
    except OSError:
        return None
    return f"{found.st_dev} {found.st_ino} {_modified(os.path.join(folder, '.git', 'description'))}"


def birth(folder: str) -> Birth | None:
    try:
        inode = os.stat(folder).st_ino
    except OSError:
        return None
    own = git_folder(folder)
    if own is None:
        return Birth(inode, 0)
    # Git writes each of these only once: the first for a worktree, the second for a repository.
    return Birth(
        inode, _modified(os.path.join(own, "commondir")) or _modified(os.path.join(own, "description"))
    )


def _modified(path: str) -> int:
    with suppress(OSError):
        return os.stat(path).st_mtime_ns
    return 0


def _setting(repository: str, name: str) -> str | None:
    found = re.search(rf'(?m)^\s*{name} = "?(.*?)"?\s*$', _text(os.path.join(repository, "config")))
    return found[1] if found else None


def _first_line(path: str) -> str:
    return _text(path).partition("\n")[0].strip()


def _text(path: str) -> str:
    if os.path.isfile(path):  # a pipe would hang
        with suppress(OSError), open(path, "rb") as file:
            return os.fsdecode(file.read(_READ_AT_MOST)).replace("\0", "")
    return ""

"""Telling a Git checkout, a linked worktree and a submodule apart, from the files alone."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from lsp_server.system.paths import temporary_folders

_SUBMODULE = re.compile(r".*[/\\]modules[/\\](?!.*[/\\]worktrees[/\\][^/\\]*$)")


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


def common_folder(checkout: str) -> str | None:
    """Return the repository that a linked worktree shares, or None if `checkout` is no such worktree."""
    link = _first_line(os.path.join(checkout, ".git"))
    if not link.startswith("gitdir:"):
        return None
    own = os.path.join(checkout, link.removeprefix("gitdir:").strip())
    common = _first_line(os.path.join(own, "commondir"))
    return os.path.realpath(os.path.join(own, common)) if common else None


def main_checkout(worktree: str) -> str | None:
    """Return the checkout that a linked worktree was made from. A bare repository has none."""
    folder, name = os.path.split(common_folder(worktree) or "")
    return folder if name == ".git" else None


def identity(folder: str) -> str | None:
    """Return a text that stays the same when a folder is renamed."""
    try:
        found = os.stat(folder)
    except OSError:
        return None
    created = 0
    with suppress(OSError):  # a new folder can get an old one's number, but Git writes this file only once
        created = os.stat(os.path.join(folder, ".git", "description")).st_mtime_ns
    return f"{found.st_dev} {found.st_ino} {created}"


def _first_line(path: str) -> str:
    if os.path.isfile(path):  # a pipe would hang
        with suppress(OSError), open(path, "rb") as file:
            return os.fsdecode(file.readline(8192)).strip().replace("\0", "")
    return ""

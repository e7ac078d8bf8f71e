"""What stands at a path in a folder of files: looking at it, copying it, and putting it in place."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

from lsp_server.system.saving import copy_owner

DRAFT = ".agent-modes-draft"  # the name of a file until it is whole


class Content(NamedTuple):
    kind: Literal["nothing", "folder", "file", "link", "other"]
    digest: str = ""  # of a file's bytes; for a link, its target
    permissions: int = 0  # of a file

    def is_like(self, other: "Content") -> bool:
        """Whether both hold the same, whatever their permissions."""
        return (self.kind, self.digest) == (other.kind, other.digest)


NOTHING, FOLDER = Content("nothing"), Content("folder")


def parents(path: str) -> Iterator[str]:
    """Return the folders that lead to a relative path, innermost first."""
    while path := os.path.dirname(path):
        yield path


def content_at(top: str, path: str) -> Content:
    """Look at `path` under `top`. No symlink is followed, so nothing stands beneath one."""
    if not _has_real_parents(top, path):
        return NOTHING
    full = os.path.join(top, path)
    try:
        mode = os.lstat(full).st_mode
    except FileNotFoundError:
        return NOTHING
    if stat.S_ISDIR(mode):
        return FOLDER
    if stat.S_ISLNK(mode):
        return Content("link", os.readlink(full))
    if not stat.S_ISREG(mode):
        return Content("other")
    with open(full, "rb") as file:
        return Content("file", hashlib.file_digest(file, "sha256").hexdigest(), stat.S_IMODE(mode))


def copy(source: str, target: str) -> None:
    """Copy a file or a symlink, with its permissions and times, and flush it to the disk."""
    with suppress(FileNotFoundError):
        os.remove(target)
    if os.path.islink(source):
        os.symlink(os.readlink(source), target)
        return
    with open(source, "rb") as original, open(target, "xb", opener=_privately) as duplicate:
        shutil.copyfileobj(original, duplicate)
        duplicate.flush()
        os.fsync(duplicate.fileno())
    copy_owner(source, target)
    shutil.copystat(source, target)


def replace(top: str, path: str, *, expected: Content, wanted: Content, source: str) -> bool:
    """Put `wanted` at `path`, in one step, taking it from the same path under `source`.

    Returns False, and changes nothing, if `path` does not hold what is `expected`.
    """
    if not _has_real_parents(top, path):
        return False
    target = os.path.join(top, path)
    draft = os.path.join(os.path.dirname(target), DRAFT)
    try:
        if wanted.kind in ("file", "link"):
            copy(os.path.join(source, path), draft)
        if content_at(top, path) != expected:
            return False
        if wanted == FOLDER:
            os.mkdir(target)
            with suppress(FileNotFoundError):
                shutil.copymode(os.path.join(source, path), target)
        elif wanted != NOTHING:
            os.replace(draft, target)
        elif expected == FOLDER:
            os.rmdir(target)
        else:
            os.remove(target)
        return True
    finally:
        remove_draft(top, path)


def remove_draft(top: str, path: str) -> None:
    """Remove the draft that `replace` made for `path`, if it is still there."""
    with suppress(OSError):
        os.remove(os.path.join(top, os.path.dirname(path), DRAFT))


def _has_real_parents(top: str, path: str) -> bool:
    folders = [os.path.join(top, parent) for parent in parents(path)]
    return all(os.path.isdir(folder) and not os.path.islink(folder) for folder in folders)


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)

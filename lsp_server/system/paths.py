"""Where a path leads, on each system."""

import os
import re
from collections.abc import Sequence
from functools import cache, lru_cache

from lsp_server.policy.calls import Location, relative


def first_existing(folder: str, names: Sequence[str]) -> str:
    """Return the path of the first of `names` that exists, or else of the first."""
    paths = [os.path.join(folder, name) for name in names]
    return next(filter(os.path.lexists, paths), paths[0])


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def below(path: str, folder: str) -> str | None:
    """Return `path` as seen from `folder`, with slashes, or None if it is not inside."""
    return relative(with_slashes(path), with_slashes(folder))


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder`, or is inside it."""
    return below(os.path.join(path, ""), folder) is not None


@lru_cache(maxsize=64)  # a file can hold thousands of modes
def uri_of(path: str) -> str:
    from pathlib import Path  # slow to import, and a hook has no use for it

    return Path(path).as_uri()


def temporary_folder() -> str:
    """Return the temporary folder. `tempfile` is slow to import, and writes a file to find out."""
    return os.path.realpath(os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp")


def is_temporary(path: str, kept: Sequence[str]) -> bool:
    """Whether a real path is in a temporary folder, and clear of each folder in `kept` and of its surroundings."""
    for folder in temporary_folders():
        if inside := below(path, folder):
            entry = os.path.join(folder, inside.partition("/")[0])
            return not any(is_within(each, entry) or is_within(folder, each) for each in kept)
    return False


@cache
def temporary_folders() -> tuple[str, str]:
    return temporary_folder(), os.path.realpath("/tmp")


def native(path: str) -> str:
    r"""On Windows, return `C:\a` for `c:\a`, for `\\?\C:\a` and for Cursor's `/c:/a`."""
    if os.sep == "\\" and (drive := re.match(r"(?://[?.]/|/)?([a-zA-Z]):/", with_slashes(path))):
        return f"{drive[1].upper()}:\\{path[drive.end() :]}"
    return path


def locate(folder: str, path: str) -> Location | None:
    """Find where `path` leads from `folder`. None if that cannot be told, as with a loop of symlinks."""
    try:
        written = os.path.join(native(folder), native(os.path.expanduser(path)))
        real = os.path.realpath(_as_opened(written))
        # Some tools fold `..` before they follow symlinks. A path must not lead two ways.
        is_ambiguous = ".." in path and os.path.realpath(_as_opened(os.path.normpath(written))) != real
    except (OSError, ValueError):
        return None
    if not path or "\0" in path or is_ambiguous or os.path.islink(real):
        return None
    if os.sep == "\\" and (in_git_bash := re.match("/([a-zA-Z])(/.*)", path)):
        # To other tools `/c/a` is a folder of this drive. Both readings must be kept from protected files.
        written = _as_opened(f"{in_git_bash[1].upper()}:{in_git_bash[2]}")
    return Location(with_slashes(os.path.normpath(written)), with_slashes(real))


def _as_opened(path: str) -> str:
    """Spell a path as Windows opens it: without the dots and spaces that end a name, and `a.py:b` as `a.py`."""
    if os.sep != "\\":
        return path
    drive, rest = os.path.splitdrive(with_slashes(path))
    names = (name.partition(":")[0] for name in rest.split("/"))
    return drive + "/".join(name.rstrip(". ") or name.rstrip(" ") for name in names)

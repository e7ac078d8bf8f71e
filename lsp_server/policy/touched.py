"""A file that a call reads or changes, as it is found on the disk."""

import posixpath
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lsp_server.policy.calls import Context, Location


class Touched(NamedTuple):
    path: str  # as the call has it
    location: Location | None  # None if it cannot be resolved
    is_folder: bool = False
    step: str | None = None  # the text of the command's step that changes it


def entry_at(path: str, context: Context) -> Touched:
    """Return a file or a folder, without looking inside it."""
    return Touched(path, context.locate(path), path.endswith("/") or context.is_folder(path))


def files_under(
    path: str,
    context: Context,
    like: str | None = None,
    is_skipped: Callable[[str], bool] = lambda inner: False,
) -> Iterator[Touched]:
    """Yield a file, or all that a folder holds. With `like`, it holds what that folder does."""
    location, original = context.locate(path), like or path
    if location is None or not context.is_folder(original):
        yield Touched(path, location)
        return
    for inner in context.disk.contents(context.real_path(original), is_skipped):
        yield inside(path, location, inner)


def inside(folder: str, location: Location, inner: str) -> Touched:
    """Return an entry of a folder, given its path from there. That of a folder ends in `/`, or is empty."""
    written, real = (posixpath.join(form, inner).rstrip("/") for form in location)
    is_folder = not inner or inner.endswith("/")
    return Touched(posixpath.join(folder, inner), Location(written, real), is_folder)

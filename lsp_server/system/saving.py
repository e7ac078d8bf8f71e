"""Replacing a file so that a crash leaves the old one or the new, and someone else's change is kept."""

import difflib
import os
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server.model import limits
from lsp_server.model.decoding import decode
from lsp_server.model.refusal import Refusal
from lsp_server.system import disk, signals

_BUSY_SECONDS = 5 if os.name == "nt" else 0


class FileChange(NamedTuple):
    path: str
    before: str  # empty if there is no such file
    after: str | None  # None removes it

    def diff(self) -> str:
        old, new = self.before.splitlines(), (self.after or "").splitlines()
        return "\n".join(difflib.unified_diff(old, new, self.path, self.path, lineterm=""))

    def write(self) -> None:
        if self.after is None:
            remove(self.path, expected=self.before.encode())
        else:
            replace(self.path, self.after.encode(), expected=self.before.encode())


def write_all(changes: Sequence[FileChange]) -> None:
    """Make every change or, if one is refused, take back those before it."""
    reversals: list[FileChange] = []
    with signals.deferred():
        try:
            for change in changes:
                earlier = change.before if os.path.exists(change.path) else None
                change.write()
                reversals.append(FileChange(change.path, change.after or "", earlier))
        except Refusal:
            for reversal in reversed(reversals):
                reversal.write()
            raise


def remove(path: str, *, expected: bytes) -> None:
    """Remove the file if it still holds `expected`. A symlink is followed."""
    if not _holds(path, expected):
        raise _changed_meanwhile(path)
    try:
        with suppress(FileNotFoundError):
            os.remove(os.path.realpath(path))
    except OSError as error:
        raise Refusal("write-failed", f"{path} could not be removed: {error.strerror}.") from error


def _changed_meanwhile(path: str) -> Refusal:
    return Refusal("file-changed", f"{path} was changed by something else meanwhile. Try again.")


def read(path: str, limit: int = limits.FILE_BYTES) -> bytes | None:
    """Return a file's content, or None if there is no such file."""
    content = _start_of(path, limit)
    if content and len(content) > limit:
        raise Refusal("limit", f"{path} is over the limit of {limit // limits.MIB} MiB.")
    return content


def _holds(path: str, expected: bytes) -> bool:
    return (_start_of(path, len(expected)) or b"") == expected


def _start_of(path: str, limit: int) -> bytes | None:
    try:
        return disk.read(path, limit)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refusal("file-broken", f"{path} cannot be read: {error.strerror}.") from error


def read_text(path: str, limit: int = limits.FILE_BYTES) -> str:
    """The text of a file that is to be written back, or empty text if there is none."""
    content = read(path, limit) or b""
    text = decode(content).text
    if text.encode() != content:
        raise Refusal(
            "file-broken", f"{path} was left as it is, because it is not UTF-8. Save it as that first."
        )
    return text


def replace(path: str, content: bytes, *, expected: bytes, like: str | None = None) -> None:
    """Write `content` if the file still holds `expected`. A symlink is followed.

    Permissions stay as they are or, for a new file, become those of the file `like`.
    """
    real = os.path.realpath(path)
    folder, name = os.path.split(real)
    draft = os.path.join(folder, f"{name}.{os.urandom(4).hex()}.tmp")
    try:
        os.makedirs(folder, exist_ok=True)
        exists = os.path.exists(real)
        if exists and not os.access(real, os.W_OK):
            raise PermissionError(0, "It is read-only")  # a rename would succeed all the same
        with open(draft, "xb") as file:
            if model := real if exists else like:
                shutil.copymode(model, draft)
                copy_owner(model, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if not _swap(draft, real, expected):
            raise _changed_meanwhile(path)
        _flush_folder(folder)
    except OSError as error:
        raise Refusal(
            "write-failed", f"{path} could not be written, and is unchanged: {error.strerror}."
        ) from error
    finally:
        with suppress(OSError):
            os.remove(draft)


def _swap(draft: str, path: str, expected: bytes) -> bool:
    """Move `draft` over `path`, if that holds `expected`. It retries, since Windows refuses while anyone reads."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while _holds(path, expected):
        try:
            os.replace(draft, path)
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)
        else:
            return True
    return False


def copy_owner(source: str, target: str) -> None:
    """Give `target` the owner and group of `source`, where the system allows that."""
    if hasattr(os, "chown"):
        with suppress(OSError):
            found = os.stat(source)
            os.chown(target, found.st_uid, found.st_gid)


def _flush_folder(folder: str) -> None:
    """Make a rename last. Windows cannot open a folder, and does not need to."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

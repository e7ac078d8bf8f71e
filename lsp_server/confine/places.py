"""Finding the file that a stopped call means.

A path is resolved once, to a descriptor of its folder. The decision and the act both go through that, so the command
cannot change what it leads to in between.
"""

import errno
import os
import stat
from contextlib import ExitStack
from typing import NamedTuple

from lsp_server.system.seccomp import AT_FDCWD

_PATH_BYTES = 4096
_MOST_LINKS = 40
_OWN_FOLDERS = {"/proc/self/": "", "/proc/thread-self/": "", "/dev/fd/": "fd/"}


class NoFolder(Exception):
    """A path leads through a folder that is not there."""


class Place(NamedTuple):
    folder: int
    name: str
    real: str
    mode: int | None  # of what is there, if anything
    links: tuple[str, ...] = ()  # the symlinks that have led to it

    @property
    def is_folder(self) -> bool:
        return self.mode is not None and stat.S_ISDIR(self.mode)

    @property
    def path(self) -> str:
        """The real path, with a last `/` for a folder."""
        return f"{self.real}/" if self.is_folder else self.real


class Caller(ExitStack):
    """A thread that waits in a call. Each method raises OSError if it cannot tell."""

    def __init__(self, thread: int) -> None:
        super().__init__()
        self.thread, self._own = thread, f"/proc/{thread}"

    def text_at(self, address: int) -> str:
        memory = os.open(f"{self._own}/mem", os.O_RDONLY)
        try:
            text, end, _ = os.pread(memory, _PATH_BYTES, address).partition(b"\0")
        finally:
            os.close(memory)
        if not end:
            raise OSError(errno.ENAMETOOLONG, "")
        return os.fsdecode(text)

    def place(self, start: int, address: int, *, follows: bool = False, may_be_folder: bool = True) -> Place:
        """Resolve a path from a descriptor. Without an address, it is that descriptor's own file."""
        descriptor = (start + 2**31) % 2**32 - 2**31
        path = f"{self._own}/cwd" if descriptor == AT_FDCWD else f"{self._own}/fd/{descriptor}"
        if address:
            text = self.text_at(address)
            path = os.path.join(path, text.rstrip("/") if may_be_folder else text)
        links: list[str] = []
        while len(links) < _MOST_LINKS:
            try:
                place = self._place_at(path)
            except FileNotFoundError:
                if links or not address:
                    raise
                raise NoFolder from None
            if not (follows and place.mode and stat.S_ISLNK(place.mode)):
                return place._replace(links=tuple(links))
            links.append(place.real)
            path = os.path.join(os.path.dirname(place.real), os.readlink(place.name, dir_fd=place.folder))
        raise OSError(errno.ELOOP, "")

    def umask(self) -> int:
        with open(f"{self._own}/status", "rb", buffering=0) as status:
            return int(status.read(512).partition(b"\nUmask:")[2].split()[0], 8)

    def _place_at(self, path: str) -> Place:
        for start, inside in _OWN_FOLDERS.items():  # which would be ours, and not the caller's
            if path.startswith(start):
                path = f"{self._own}/{inside}{path.removeprefix(start)}"
        parent, name = os.path.split(path)
        if name in ("", ".", ".."):
            raise OSError(errno.EISDIR, "")
        folder = os.open(parent, os.O_PATH | os.O_DIRECTORY)
        self.callback(os.close, folder)
        try:
            mode = os.lstat(name, dir_fd=folder).st_mode
        except FileNotFoundError:
            mode = None
        return Place(folder, name, os.path.join(os.readlink(f"/proc/self/fd/{folder}"), name), mode)

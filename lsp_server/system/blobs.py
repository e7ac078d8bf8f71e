"""Keeping the bytes of files, each under the id that Git would give it.

They are compressed, so that a search through the state folder shows nothing of a denied file.
"""

import hashlib
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress

from lsp_server.model.changes import Version


def digest_of(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


class Blobs:
    def __init__(self, folder: str) -> None:
        self._folder = folder

    def has(self, digest: str) -> bool:
        return os.path.isfile(self._path(digest))

    def get(self, digest: str) -> bytes | None:
        with suppress(OSError, zlib.error), open(self._path(digest), "rb") as file:
            return zlib.decompress(file.read())
        return None

    def put(self, content: bytes) -> str:
        """Keep some bytes, and return their digest."""
        digest = digest_of(content)
        if self.has(digest):
            os.utime(self._path(digest))  # so that it is not pruned before the store refers to it
            return digest
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        draft = self._path(f"{digest}.{os.urandom(4).hex()}")
        with open(draft, "xb") as file:
            file.write(zlib.compress(content, level=1))
        os.replace(draft, self._path(digest))
        return digest

    def is_checkout_of(self, version: Version, committed: Version) -> bool:
        """Whether a file holds what a commit does. Git may have converted its line ends."""
        if version.digest == committed.digest:
            return True
        content = self.get(version.digest) if version.digest and committed.digest else None
        return content is not None and digest_of(content.replace(b"\r\n", b"\n")) == committed.digest

    def entries(self) -> Iterator[os.DirEntry[str]]:
        with suppress(FileNotFoundError):
            yield from os.scandir(self._folder)

    def _path(self, digest: str) -> str:
        return os.path.join(self._folder, digest)

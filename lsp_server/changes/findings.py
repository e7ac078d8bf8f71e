"""What a scan has found."""

from collections.abc import Collection
from typing import NamedTuple

from lsp_server.model.changes import Version
from lsp_server.store.scans import ScannedFile
from lsp_server.system.working_tree import Head


class Finding(NamedTuple):
    path: str
    known: Version  # as the store had it
    file: ScannedFile  # as it is now
    before: Version  # `known`, or what Git has made of that since
    changed_by: float  # the latest time at which it can have changed
    is_mixed: bool = False  # part of the difference is Git's doing

    @property
    def is_change(self) -> bool:
        return self.before != self.file.version


class Scan(NamedTuple):
    top: str
    findings: list[Finding]
    is_complete: bool  # or else its time has run out
    head: Head | None = None  # set if it was of the whole checkout
    ignored: Collection[str] = ()  # files that are known, and that Git no longer lists

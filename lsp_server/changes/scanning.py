"""Comparing a checkout's files with how they were last seen.

Only a file whose stamp has changed is read. A copy is kept of it, unless the current commit holds the same bytes.
Git's own view would not do: it converts line ends, runs filters, and trusts `--assume-unchanged`.
"""

import os
import stat
import time
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from lsp_server import store
from lsp_server.changes.findings import Finding, Scan
from lsp_server.model import limits
from lsp_server.model.changes import ABSENT, Version
from lsp_server.model.refusal import Refusal
from lsp_server.store.scans import ScannedFile
from lsp_server.system import disk, working_tree
from lsp_server.system.blobs import Blobs, digest_of
from lsp_server.system.paths import below
from lsp_server.system.working_tree import Head
from lsp_server.workspace.process import Process

_GONE = ScannedFile(ABSENT, disk.ABSENT)


class Scanner:
    def __init__(self, process: Process, top: str, deadline: float) -> None:
        self._process, self._top, self._deadline = process, top, deadline
        self._blobs = Blobs(process.folders.blobs)
        self._kept = 0  # bytes, by this scan

    def named(self, paths: Collection[str]) -> Scan:
        findings = self._read_all(paths, committed={})
        return Scan(self._top, findings, len(findings) == len(paths))

    def whole(self, named: Collection[str]) -> Scan:
        """Scan what Git lists, and some more files. Raises a Refusal if it cannot list them."""
        top, database = self._top, self._process.database
        stamps, last = store.scans.stamps(database, top), store.scans.last(database, top).head
        head, wanted = Head.of(top), {*self._listed(), *named}
        earlier = head if last is None else Head.parse(last)
        paths = self._restamped(wanted, stamps)
        unlisted = stamps.keys() - wanted
        ignored = {path for path in unlisted if _holds_content(self._stat(path))}
        paths |= unlisted - ignored
        if head == earlier:
            old = new = working_tree.committed(top, head.commit, paths)
        else:
            old, new = (working_tree.committed(top, each.commit) for each in (earlier, head))
            # Git may prune what only the earlier commit held, so those files now need a copy.
            paths |= {path for path in wanted if not old or old.get(path) != new.get(path)}
        findings = self._read_all(paths, new)
        if head != earlier and not working_tree.has_only_committed_since(top, earlier.commit):
            from lsp_server.changes.moves import Move  # it can merge, which is slow to import

            findings = list(map(Move(self._blobs, top, earlier, head, old, new).without_gits_part, findings))
        return Scan(top, findings, len(findings) == len(paths), head, ignored)

    def _listed(self) -> list[str]:
        files = working_tree.files(self._top)
        if len(files) > limits.RECORDED_FILES:
            raise Refusal("limit", f"It has over {limits.RECORDED_FILES:,} files that Git does not ignore.")
        if ours := below(self._process.folders.state, self._top):
            return [path for path in files if not path.startswith(f"{ours}/")]
        return files

    def _restamped(self, paths: Iterable[str], stamps: Mapping[str, str]) -> set[str]:
        """Return the files that may have changed. This loop is most of a scan's time."""
        found, start = set(), os.path.join(self._top, "")
        for path in paths:
            try:
                stamp = disk.stamp_in(os.lstat(path if path[0] == "/" else start + path))
            except OSError:
                stamp = disk.ABSENT
            if stamp != stamps.get(path, disk.ABSENT):
                found.add(path)
        return found

    def _read_all(self, paths: Collection[str], committed: Mapping[str, Version]) -> list[Finding]:
        findings = []
        for path in sorted(paths):
            if time.monotonic() > self._deadline:
                break
            known = store.scans.version_of(self._process.database, self._top, path)
            found = self._stat(path)
            if found and _holds_content(found):
                file = self._read(path, found, committed.get(path, ABSENT))
                findings.append(
                    Finding(path, known, file, known, disk.changed_at(found) + disk.tick_seconds(found))
                )
            else:
                findings.append(Finding(path, known, _GONE, known, time.time()))
        return findings

    def _stat(self, path: str) -> os.stat_result | None:
        try:
            return os.lstat(os.path.join(self._top, path))
        except OSError:
            return None

    def _read(self, path: str, found: os.stat_result, committed: Version) -> ScannedFile:
        is_settled = abs(time.time() - disk.changed_at(found)) > disk.tick_seconds(found)
        stamp = disk.stamp_in(found) if is_settled else disk.UNSETTLED
        version, content = read_version(os.path.join(self._top, path), found)
        if content is None or version.digest == committed.digest or not self._has_room(len(content)):
            return ScannedFile(version, stamp)
        self._blobs.put(content)
        self._kept += len(content)
        return ScannedFile(version, stamp, len(content))

    def _has_room(self, size: int) -> bool:
        """Whether a copy fits. One that is small always does, so that data files crowd out no source."""
        return size <= limits.RECORDED_SMALL_BYTES or self._kept + size <= self._room

    @cached_property
    def _room(self) -> int:
        return limits.RECORDED_CHECKOUT_BYTES - store.scans.kept_bytes(self._process.database, self._top)


def read_version(file: str, found: os.stat_result) -> tuple[Version, bytes | None]:
    """Read a file or a symlink. One that is too large, or cannot be read, is told by its size and time."""
    is_link = stat.S_ISLNK(found.st_mode)
    version = Version("link") if is_link else Version("file", permissions=stat.S_IMODE(found.st_mode))
    content = None
    if found.st_size <= limits.RECORDED_FILE_BYTES:
        try:
            content = os.fsencode(os.readlink(file)) if is_link else disk.read(file, found.st_size)
        except OSError:
            content = None
    digest = f"{found.st_size}-{found.st_mtime_ns}" if content is None else digest_of(content)
    return version._replace(digest=digest), content


def _holds_content(found: os.stat_result | None) -> bool:
    return found is not None and (stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode))

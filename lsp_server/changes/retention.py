"""Forgetting changes that are old, or that take too much room."""

import os
from contextlib import suppress

from lsp_server import store
from lsp_server.model import limits
from lsp_server.system.blobs import Blobs
from lsp_server.workspace.process import Process

_INTERVAL_SECONDS = 3600
_MARK = "pruned"  # a file among the blobs, whose time is that of the last pruning


def prune_if_due(process: Process) -> None:
    mark, now = os.path.join(process.folders.blobs, _MARK), process.clock()
    if process.is_read_only or not os.path.isdir(process.folders.blobs):
        return
    if not os.path.exists(mark):
        open(mark, "wb").close()
    elif abs(now - os.path.getmtime(mark)) > _INTERVAL_SECONDS:
        os.utime(mark, (now, now))
        _prune(process, now)


def _prune(process: Process, now: float) -> None:
    import shutil  # slow to import, and seldom needed

    database, oldest = process.database, now - limits.RECORDED_DAYS * 24 * 3600
    blobs = {entry.name: entry for entry in Blobs(process.folders.blobs).entries() if entry.name != _MARK}
    with database.writing():
        for table in (store.changes, store.news, store.open_calls, store.scans, store.stashes):
            table.forget_before(database, oldest)
        needed, room = store.scans.digests(database), limits.RECORDED_BYTES
        for change in store.changes.latest_first(database):
            digests = {change.before.digest, change.after.digest} - needed
            room -= sum(blobs[digest].stat().st_size for digest in digests & blobs.keys())
            if room < 0:
                store.changes.forget_before(database, change.at + 1e-6)
                break
            needed |= digests
    for name in blobs.keys() - needed:
        with suppress(OSError):
            if (
                os.path.getmtime(blobs[name]) < now - _INTERVAL_SECONDS
            ):  # or else a scan may be about to store it
                os.remove(blobs[name])
    for folder in (process.folders.undoing, process.folders.set_aside):
        with suppress(OSError):
            for entry in os.scandir(folder):
                if entry.stat().st_mtime < oldest:
                    shutil.rmtree(entry, ignore_errors=True)
    process.editors.forget_before(now - _INTERVAL_SECONDS)

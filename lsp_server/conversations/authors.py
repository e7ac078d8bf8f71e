"""Whose uncommitted work a file holds, by the changes that were recorded."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from lsp_server import store
from lsp_server.model.changes import ABSENT, Change, Version
from lsp_server.system import working_tree
from lsp_server.system.blobs import Blobs
from lsp_server.system.working_tree import Head
from lsp_server.workspace.process import Process


def has_work_of(process: Process, owner: str, top: str, path: str, committed: Version) -> bool:
    """Whether an agent has changed a file since it was as `committed`."""
    history = _since(process, store.changes.of_file(process.database, top, path), committed)
    return any(each.owner == owner and not (each.undone_by or each.made_by) for each in history)


def replaces_only_own_work(process: Process, change: Change, committed: Version) -> bool:
    """Whether all that a file held before a change was either committed, or the same agent's work."""
    blobs = Blobs(process.folders.blobs)
    history = store.changes.of_file(process.database, change.top, change.path)
    earlier = takewhile(lambda each: each.id != change.id, history)
    steps = [*_since(process, list(earlier), committed), change]
    is_unbroken = all(one.after.digest == two.before.digest for one, two in pairwise(steps))
    is_own = all(each.owner == change.owner for each in steps)
    if not (is_own and is_unbroken and blobs.is_checkout_of(steps[0].before, committed)):
        return False
    origin = store.changes.moved_from(process.database, steps[0]) if steps[0].before == ABSENT else None
    if origin is None:
        return True
    there = working_tree.committed(origin.top, Head.of(origin.top).commit, [origin.path])
    return replaces_only_own_work(process, origin, there.get(origin.path, ABSENT))


def _since(process: Process, history: Sequence[Change], committed: Version) -> Sequence[Change]:
    blobs = Blobs(process.folders.blobs)
    for at in reversed(range(len(history))):
        if blobs.is_checkout_of(history[at].after, committed):
            return history[at + 1 :]
        if blobs.is_checkout_of(history[at].before, committed):
            return history[at:]
    return history

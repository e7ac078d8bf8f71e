"""Working out what a file holds without some of its changes. Later edits stay, merged by line."""

from collections.abc import Sequence

from lsp_server.changes.staging import Conflict, merged
from lsp_server.model.changes import ABSENT, Change, Version
from lsp_server.model.words import quoted
from lsp_server.system.blobs import Blobs


def reverted(blobs: Blobs, current: Version, steps: Sequence[Change]) -> Version:
    """Take some steps out of a file's current version, the latest first. May raise Conflict."""
    for before, after in reversed(_joined(steps)):
        result = _without(blobs, current, before, after)
        if result is None:
            how = "removed" if current == ABSENT else "changed"
            raise Conflict(f"{quoted(steps[-1].path)} was {how} since, in a way that cannot be merged.")
        current = result
    return current


def is_kept(blobs: Blobs, steps: Sequence[Change]) -> bool:
    """Whether all that is needed to revert some steps has been kept."""
    return all(version == ABSENT or blobs.has(version.digest) for pair in _joined(steps) for version in pair)


def _joined(steps: Sequence[Change]) -> list[tuple[Version, Version]]:
    """Join the steps between which nobody else has changed the file."""
    joined: list[tuple[Version, Version]] = []
    for step in steps:
        start = joined.pop()[0] if joined and joined[-1][1] == step.before else step.before
        if start != step.after:
            joined.append((start, step.after))
    return joined


def _without(blobs: Blobs, current: Version, before: Version, after: Version) -> Version | None:
    permissions = current.permissions if before.permissions == after.permissions else before.permissions
    if (current.kind, current.digest) == (before.kind, before.digest):
        return before._replace(permissions=permissions)
    if (current.kind, current.digest) == (after.kind, after.digest):
        return before._replace(permissions=permissions) if before.kind == after.kind else before
    if {current.kind, before.kind, after.kind} != {"file"}:
        return None
    mine, base, theirs = (blobs.get(each.digest) for each in (current, after, before))
    if mine is None or base is None or theirs is None or (content := merged(mine, base, theirs)) is None:
        return None
    return Version("file", blobs.put(content), permissions)

"""Taking Git's part out of a difference, after a change of branch, a pull or the like."""

from collections.abc import Mapping
from typing import NamedTuple

from lsp_server.changes.findings import Finding
from lsp_server.changes.staging import merged
from lsp_server.model.changes import ABSENT, Version
from lsp_server.system import working_tree
from lsp_server.system.blobs import Blobs
from lsp_server.system.working_tree import Head


class Move(NamedTuple):
    """A move of HEAD, with the files of the commits at its two ends."""

    blobs: Blobs
    top: str
    start: Head
    end: Head
    old: Mapping[str, Version]
    new: Mapping[str, Version]

    def without_gits_part(self, finding: Finding) -> Finding:
        """Return a finding whose `before` is what Git alone would have made of the file."""
        old, new, now = (
            self.old.get(finding.path, ABSENT),
            self.new.get(finding.path, ABSENT),
            finding.file.version,
        )
        was_clean, is_clean = (
            self.blobs.is_checkout_of(finding.known, old),
            self.blobs.is_checkout_of(now, new),
        )
        if not finding.is_change:
            return finding
        if was_clean and self.end.is_merging:  # Git has merged it, or has left conflict markers
            return finding._replace(before=now)
        if was_clean and old != new:
            return finding._replace(before=now if is_clean else new)
        if self.start.is_merging:  # an abort drops both Git's work and a person's
            return finding._replace(is_mixed=True)
        if old == new or is_clean:
            return finding
        carried = self._carried_over(finding.known, old, new)
        return finding._replace(before=carried) if carried else finding._replace(is_mixed=True)

    def _carried_over(self, known: Version, old: Version, new: Version) -> Version | None:
        """Return a file with its uncommitted changes on top of the new commit, as a stash would carry them."""
        mine, committed = (
            self.blobs.get(known.digest),
            list(working_tree.blobs(self.top, [old.digest, new.digest])),
        )
        content = merged(mine, *committed) if mine is not None and len(committed) == 2 else None
        return None if content is None else known._replace(digest=self.blobs.put(content))

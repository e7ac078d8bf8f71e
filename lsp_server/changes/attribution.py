"""Telling who made a change, by the calls that were under way. One that no call can have made is the user's."""

import os
from collections.abc import Iterator, Sequence

from lsp_server import store
from lsp_server.changes.findings import Finding, Scan
from lsp_server.confine import written
from lsp_server.model.changes import ABSENT, Change, OpenCall
from lsp_server.system.paths import below
from lsp_server.workspace.process import Process

# A save from an editor that does not tell us looks like a script's write. So only a short call's is sure.
_SURE_SECONDS, _SURE_SECONDS_BESIDE_USER = 60, 5
_USER_PRESENT_SECONDS = 900  # since they last changed a file in the checkout


class Attribution:
    def __init__(self, process: Process, scan: Scan, calls: Sequence[OpenCall]) -> None:
        self._process, self._top, self._now = process, scan.top, process.clock()
        self._calls = [_as_supervised(call, scan.top) for call in calls]
        self._scanning = [call for call in self._calls if scan.top in call.scanned]
        self._naming = [(call, set(call.named[scan.top])) for call in self._calls if scan.top in call.named]
        self._removed = {each.before.digest for each in scan.findings if each.file.version == ABSENT}
        is_present = (
            self._now - store.scans.last(process.database, scan.top).user_seen < _USER_PRESENT_SECONDS
        )
        self._sure_seconds = _SURE_SECONDS_BESIDE_USER if is_present else _SURE_SECONDS

    def changes(self, finding: Finding) -> Iterator[Change]:
        """Yield a change for each agent that may have made it."""
        naming = [call for call, paths in self._naming if finding.path in paths]
        suspects = naming or [call for call in self._scanning if self._is_in_time(call, finding)]
        agents = {call.agent for call in suspects}
        # Of one agent's calls, an earlier one is the likelier to have been refused.
        latest = {
            call.agent: call for call in self._calls if call.agent in agents and self._covers(call, naming)
        }
        for call in latest.values():
            is_alone = len(latest) == 1 and not finding.is_mixed and not self._was_saved(call, finding)
            yield Change(
                id=None,
                workspace=call.workspace,
                top=self._top,
                path=finding.path,
                before=finding.before,
                after=finding.file.version,
                at=self._now,
                agent=call.agent,
                owner=call.owner,
                turn=call.turn,
                call=call.key,
                is_sure=is_alone and bool(naming or self._now - call.at <= self._sure_seconds),
            )

    def _covers(self, call: OpenCall, naming: Sequence[OpenCall]) -> bool:
        return self._top in call.scanned or call in naming

    def _is_in_time(self, call: OpenCall, finding: Finding) -> bool:
        """A file is not new just because Git has stopped ignoring it. One in a renamed folder keeps its times."""
        if finding.before != ABSENT or finding.file.version.digest in self._removed:
            return True
        return finding.changed_by >= call.at

    def _was_saved(self, call: OpenCall, finding: Finding) -> bool:
        return self._process.editors.was_saved_since(os.path.join(self._top, finding.path), call.at)


def _as_supervised(call: OpenCall, top: str) -> OpenCall:
    """Return a confined call as one that names all that it writes, which its supervisor has told."""
    files = written.by(call.key) if top in call.scanned else None
    if files is None:
        return call
    return call._replace(named={top: list(filter(None, (below(file, top) for file in files)))}, scanned={})

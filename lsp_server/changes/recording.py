"""Recording what a call changes: its files are scanned before it runs, and again when its result comes.

All hooks share one picture of each checkout. So a difference is found once, by whichever scans first, and is put
down to the calls that are open at that time.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from lsp_server import store
from lsp_server.changes import alerts, retention, stashing
from lsp_server.changes.attribution import Attribution
from lsp_server.changes.findings import Scan
from lsp_server.changes.scanning import Scanner
from lsp_server.changes.scope import Scope, scope_of
from lsp_server.confine import written
from lsp_server.conversations import news, subagents
from lsp_server.enforcement.other_agents import OtherAgents
from lsp_server.enforcement.request import Request
from lsp_server.model.changes import ABSENT, Change, OpenCall
from lsp_server.model.events import CallResult
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation
from lsp_server.model.words import one_line
from lsp_server.policy.calls import Decision
from lsp_server.system import working_tree
from lsp_server.system.blobs import Blobs
from lsp_server.workspace.workspace import Workspace

_OVERDUE_SECONDS = 600  # after which a call's agent is taken for dead, until its result comes
_PAUSE_SECONDS = 600  # after Git has failed to list a checkout
_REMINDER_SECONDS = 3600  # before the same failure is shown again
_EXCEPTING_RULES = ("exception", "protected", "other-workspace", "other-checkout")


class Recorder:
    """Works for one event of one agent. It reads files for `seconds` at most, and raises no error."""

    def __init__(self, workspace: Workspace, caller: Conversation, seconds: float) -> None:
        self._workspace, self._caller = workspace, caller
        self._process, self._database = workspace.process, workspace.database
        self._deadline = time.monotonic() + seconds

    def open(self, request: Request, decision: Decision) -> None:
        """Note a call that is about to run."""
        key = request.asker.result_key
        if key and request.state.settings.record_changes and not request.session.run:
            with self._never_failing():
                if not self._process.is_read_only and (scope := scope_of(request)):
                    self._open(key, scope, decision)
                    if not (scope.discards or decision.rule == "other-agent"):
                        self._tell_of_others(request, scope)

    def close(self, key: str, result: CallResult) -> None:
        """Note a call's result."""
        with self._never_failing():
            for call in store.open_calls.oldest_first(self._database):
                if call.key == key and result == "not-run":
                    self._drop(call)
                elif call.key == key:
                    self._close(call, is_reported=True)

    def note_going_on(self) -> None:
        """Note that an agent which was waiting for the user makes a new call. The earlier one is not running."""
        with self._never_failing():
            for call in self._own_calls():
                store.open_calls.put(self._database, call._replace(is_declined=True))

    def end_turn(self) -> None:
        """Close the calls that have had no result. They were refused, or interrupted."""
        with self._never_failing():
            for call in self._own_calls():
                if call.is_declined:
                    self._drop(call)
                elif self._is_overdue(call):
                    store.open_calls.remove(self._database, call)
                else:
                    self._close(call, is_reported=False)
            retention.prune_if_due(self._process)

    def _own_calls(self) -> list[OpenCall]:
        return [
            call for call in store.open_calls.oldest_first(self._database) if call.agent == self._caller.id
        ]

    def _drop(self, call: OpenCall) -> None:
        """Forget a call that has not run, and whatever was put down to it."""
        with self._database.writing():
            store.open_calls.remove(self._database, call)
            store.changes.remove(self._database, store.changes.of_call(self._database, call))

    def _open(self, key: str, scope: Scope, decision: Decision) -> None:
        written.forget(key)  # of an earlier call, where an agent gives them no ids
        scans = self._scan(scope.named, scope.scanned)
        others = [call for call in self._open_calls() if call.key != key]
        changes = self._attributed(scans, others)
        owner, complete = (
            subagents.owner_of(self._workspace, self._caller),
            [s for s in scans if s.is_complete],
        )
        call = OpenCall(
            key=key,
            workspace=self._workspace.root,
            agent=self._caller.id or "",
            owner=owner.id or "",
            turn=owner.turn,
            at=self._process.clock(),
            named={scan.top: scope.named[scan.top] for scan in complete if scan.top in scope.named},
            scanned={scan.top: str(scan.head) for scan in complete if scan.head},
            is_edit=scope.is_edit,
            discards=scope.discards,
            is_excepted=decision.rule in _EXCEPTING_RULES,
            unstashes=scope.unstashes,
        )
        with self._database.writing():
            self._save(scans, changes)
            store.open_calls.put(self._database, call)

    def _close(self, call: OpenCall, *, is_reported: bool) -> None:
        if self._process.is_read_only:
            return
        scans = self._scan(call.named, list(call.scanned))
        calls = [*(each for each in self._open_calls() if each.key != call.key), call]
        changes = self._attributed(scans, calls)
        with self._database.writing():
            if not store.open_calls.remove(self._database, call):
                return
            self._save(scans, changes)
            if not is_reported:
                store.changes.doubt(self._database, store.changes.of_call(self._database, call))
        written.forget(call.key)
        stashing.forget_round_trip(self._process, call)
        alerts.check_limits(self._workspace, call)
        if is_reported:  # or else it may be the user who has thrown their own work away
            has_stashed = call.discards and stashing.claim(self._process, call)
            alerts.check_losses(self._workspace, call, has_stashed=has_stashed)

    def _scan(self, named: Mapping[str, list[str]], scanned: Sequence[str]) -> list[Scan]:
        scans = []
        for top in dict.fromkeys([*named, *scanned]):
            scanner, paths = Scanner(self._process, top, self._deadline), named.get(top, [])
            scan = self._whole(scanner, top, paths) if top in scanned else None
            scans.append(scan or scanner.named(paths))
            if not scans[-1].is_complete:
                self._report(f"There was not enough time to read the files of {one_line(top, 300)}.")
        return scans

    def _whole(self, scanner: Scanner, top: str, named: list[str]) -> Scan | None:
        last, now = store.scans.last(self._database, top), self._process.clock()
        if now < last.paused_until:
            return None
        try:
            return scanner.whole(named)
        except Refusal as refusal:
            store.scans.put(self._database, last._replace(at=now, paused_until=now + _PAUSE_SECONDS))
            self._report(f"Only named files are covered in {one_line(top, 300)}. {refusal}")
            return None

    def _attributed(self, scans: Sequence[Scan], calls: Sequence[OpenCall]) -> list[Change]:
        """Return the changes that agents may have made. Versions that only Git has are copied now."""
        blobs, found = Blobs(self._process.folders.blobs), list[Change]()
        for scan in scans:
            attribution = Attribution(self._process, scan, calls)
            changes = [
                each for found in scan.findings if found.is_change for each in attribution.changes(found)
            ]
            digests = {version.digest for each in changes for version in (each.before, each.after)}
            if missing := [digest for digest in digests if digest.isalnum() and not blobs.has(digest)]:
                with suppress(Refusal):  # there may be no repository
                    for content in working_tree.blobs(scan.top, missing):
                        blobs.put(content)
            found += changes
        return found

    def _save(self, scans: Sequence[Scan], changes: Sequence[Change]) -> None:
        for scan in scans:
            saved = self._save_files(scan)
            own = [each for each in changes if each.top == scan.top]
            for change in own:
                if change.path in saved:
                    store.changes.add(self._database, change)
            last = store.scans.last(self._database, scan.top)._replace(at=self._process.clock())
            if last.head is not None and saved - {each.path for each in own}:
                last = last._replace(user_seen=last.at)
            if scan.head and scan.is_complete:
                last = last._replace(head=str(scan.head))
            store.scans.put(self._database, last)

    def _save_files(self, scan: Scan) -> set[str]:
        """Store what a scan has found. Return the changed files, without those that another hook found first."""
        database, changed = self._database, set()
        for finding in scan.findings:
            stored = store.scans.version_of(database, scan.top, finding.path)
            if stored in (finding.known, ABSENT):  # another hook may just have forgotten an ignored file
                store.scans.put_file(database, scan.top, finding.path, finding.file)
            if stored == finding.known and finding.is_change:
                changed.add(finding.path)
        if scan.ignored:
            named = {path for call in self._open_calls() for path in call.named.get(scan.top, ())}
            for path in set(scan.ignored) - named:
                store.scans.forget_file(database, scan.top, path)
        return changed

    def _open_calls(self) -> list[OpenCall]:
        calls = store.open_calls.oldest_first(self._database)
        return [call for call in calls if not (call.is_declined or self._is_overdue(call))]

    def _is_overdue(self, call: OpenCall) -> bool:
        return self._process.clock() - call.at > _OVERDUE_SECONDS

    def _tell_of_others(self, request: Request, scope: Scope) -> None:
        if notice := OtherAgents(request).notice_for(scope.files):
            news.tell(self._workspace, self._caller.id or "", notice)

    @contextmanager
    def _never_failing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            with suppress(Exception):  # the store itself may be what has failed
                self._report(str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}")

    def _report(self, why: str) -> None:
        text, since = (
            f"Some changes were not recorded. {one_line(why, 600)}",
            self._process.clock() - _REMINDER_SECONDS,
        )
        if not any(
            each.at > since and each.details.get("text") == text for each in self._workspace.latest_events()
        ):
            self._workspace.state().log(self._caller.session_in_force, "unrecorded", text=text)

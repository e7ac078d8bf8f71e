"""`agent-modes watch`: the mode, the agents and what they do, live, and one key to answer a request."""

import asyncio
import json
import math
import shutil
import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from typing import Generic, TypeVar

from lsp_server.approvals import answers, exceptions, missed, requests
from lsp_server.changes import alerts, undoing
from lsp_server.changes.selecting import Wanted
from lsp_server.cli import watch_screen
from lsp_server.cli.commands.modes import describe
from lsp_server.cli.keys import single_keys
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import styled
from lsp_server.conversations.watching import ApprovalEnded, Change, Watcher
from lsp_server.model.approvals import Approval
from lsp_server.model.denials import Denial
from lsp_server.model.refusal import Refusal
from lsp_server.protocol import prompts, request_views
from lsp_server.protocol.notifications import notification_for
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace

T = TypeVar("T")

_CLEAR, _BELL = "\x1b[H\x1b[2J", "\a"
_KEYS = {
    "modes.approve": "y",
    "modes.approveAll": "w",
    "modes.approveAlways": "a",
    "modes.approveServer": "s",
    "modes.reject": "n",
    "modes.grantMissed": "m",
    "modes.grantMissedAll": "w",
    "modes.dismissMissed": "d",
}
_PREVIEW_ROWS = 10  # of a denied edit
_REDRAW_SECONDS = 30  # so that the ages of the agents move on
_READING_SECONDS = 1.0  # for which a request that took another's place cannot be approved
_REACTION_SECONDS = 3.0  # for which a key may still be meant for a request that has gone


@in_workspace
def watch(workspace: Workspace, arguments: Namespace) -> None:
    screen = _Screen(workspace, arguments.session, arguments.all)
    watcher = Watcher(workspace, everywhere=arguments.all)
    with single_keys() as read, suppress(KeyboardInterrupt):
        while True:
            changes = watcher.poll(wait_for_saves=True)
            if arguments.json:
                _print_notifications(workspace, changes)
            elif changes or time.monotonic() > screen.drawn_at + _REDRAW_SECONDS:
                screen.show(changes)
            # A paste is several keys at once, and does nothing.
            key = read(POLL_SECONDS).lower().strip()
            if key == "q":
                break
            screen.press(key)


def _print_notifications(workspace: Workspace, changes: list[Change]) -> None:
    for change in changes:
        if notification := notification_for(workspace, change):
            print(json.dumps({"method": notification.method, "params": notification.params}), flush=True)


class _Offer(Generic[T]):
    """What a key acts on. One that has just taken another's place has not been read yet."""

    def __init__(self) -> None:
        self.subject: T | None = None
        self._key: object = None
        self._withdrawn_at = self._replaced_at = -math.inf

    def put(self, subject: T | None, key: object, *, was_answered: bool = False) -> None:
        now = time.monotonic()
        if self._key not in (key, None) and (subject or not was_answered):
            self._withdrawn_at = now
        if key not in (self._key, None) and now < self._withdrawn_at + _REACTION_SECONDS:
            self._replaced_at = now
        self.subject, self._key = subject, key

    @property
    def if_read(self) -> T | None:
        return self.subject if time.monotonic() > self._replaced_at + _READING_SECONDS else None


class _Screen:
    def __init__(self, workspace: Workspace, session: str, everywhere: bool) -> None:
        self.workspace = workspace
        self.everywhere = everywhere
        self.session = session
        self.text = ""
        self.news = ""
        self.request = _Offer[Approval]()  # one that waits, or else one that was missed
        self.denial = _Offer[Denial]()
        self.warning = _Offer[str]()
        self.answered: str | None = None
        self.drawn_at = -math.inf

    def show(self, changes: list[Change]) -> None:
        workspace, before = self.workspace, self.request.subject
        for change in changes:
            if isinstance(change, ApprovalEnded):
                ended = before if before and before.id == change.id else requests.find(workspace, change.id)
                self.news = prompts.ending(ended, change.outcome)
        pending = workspace.pending(everywhere=self.everywhere)
        queue = pending or missed.listed(workspace, everywhere=self.everywhere)
        self._offer(queue[0] if queue else None)

        lines = describe(workspace, workspace.session(self.session))
        lines += [*(styled(problem, "red") for problem in workspace.problems()), ""]
        lines += watch_screen.agents(workspace)
        keys = "   ".join(self._keys())
        room = shutil.get_terminal_size().lines - watch_screen.rows_of([*lines, keys]) - 1
        below = [styled(self.news, "dim"), ""] if self.news and not pending else []
        if queue:
            below += watch_screen.request(workspace, queue, room - len(below))
        if (denial := self.denial.subject) and denial.preview:
            below.append(styled("The latest denied call:", "yellow"))
            below += watch_screen.preview(
                denial.preview, min(room - watch_screen.rows_of(below), _PREVIEW_ROWS)
            )
        lines += [*watch_screen.recent_activity(workspace, room - watch_screen.rows_of(below)), *below]
        self.drawn_at = time.monotonic()
        if self.text != (text := "\n".join([*lines, styled(keys, "bold")])):
            self.text = text
            bell = _BELL if pending and not (before and before.id == pending[0].id) else ""
            print(f"{_CLEAR}{bell}{text}" if sys.stdout.isatty() else f"{text}\n", flush=True)

    def _offer(self, request: Approval | None) -> None:
        before = self.request.subject
        self.request.put(
            request, request and request.id, was_answered=bool(before and before.id == self.answered)
        )
        denial = next(iter(exceptions.offered(self.workspace, 1)), None)
        if (
            request
            and denial
            and (not request.is_missed or denial.approval == request.id or denial.id == request.denial)
        ):
            denial = None
        self.denial.put(denial, denial and denial.key, was_answered=True)
        warning = next((str(alert.event.id) for alert in reversed(alerts.unanswered(self.workspace))), None)
        self.warning.put(warning, warning, was_answered=True)

    def _keys(self) -> Iterator[str]:
        if request := self.request.subject:
            for choice in prompts.choices(self.workspace, request):
                if key := _KEYS.get(choice["command"]):
                    yield f"{key}: {choice['title'].lower()}"
        if denial := self.denial.subject:
            yield f"e: allow once: {denial.summary or f'denial {denial.id}'}   h: for an hour"
        if self.warning.subject:
            yield f"u, k: undo or keep warning {self.warning.subject}"
        yield "q: quit"

    def press(self, key: str) -> None:
        try:
            if key in ("e", "h") and (denial := self.denial.if_read):
                seconds = 3600 if key == "h" else None
                self.news = request_views.allow(self.workspace, str(denial.id), seconds, dry_run=False)[
                    "message"
                ]
            elif key == "u" and (warning := self.warning.if_read):
                self.news = asyncio.run(undoing.undo(self.workspace, Wanted(warning=warning))).message
            elif key == "k" and (warning := self.warning.if_read):
                self.news = alerts.keep(self.workspace, warning)
            elif key and (request := self.request.subject if key == "n" else self.request.if_read):
                self._answer(request, key)
        except Refusal as refusal:
            self.news = str(refusal)
            self.show([])

    def _answer(self, request: Approval, key: str) -> None:
        offered = {
            _KEYS.get(each["command"]): each["command"] for each in prompts.choices(self.workspace, request)
        }
        if request.kind == "switch" and request.conversation and not request.is_missed:
            offered["o"] = "modes.approveOnly"
        if key not in offered:
            return
        self.answered, home = request.id, self.workspace.open_root(request.workspace)
        if request.is_missed:
            given = prompts.ANSWERS_TO_MISSED[offered[key]]
            self.news = prompts.after_missed(missed.answer(home, request.id, given), given)
        else:
            answers.answer(home, request.id, prompts.ANSWERS[offered[key]])

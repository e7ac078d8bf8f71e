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

from lsp_server.approvals import allow_once, answers, requests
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
from lsp_server.protocol import messages
from lsp_server.protocol.notifications import notification_for
from lsp_server.protocol.results import AnswerChoice
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace

_CLEAR, _BELL = "\x1b[H\x1b[2J", "\a"
_KEYS = {"modes.approve": "y", "modes.approveOnly": "o", "modes.approveAlways": "a", "modes.reject": "n"}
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


class _Screen:
    def __init__(self, workspace: Workspace, session: str, everywhere: bool) -> None:
        self.workspace = workspace
        self.everywhere = everywhere
        self.session = session
        self.text = ""
        self.news = ""
        self.shown: Approval | None = None  # the request on show, which is the only one that a key can answer
        self.answered: str | None = None
        self.missed: str | None = None
        self.denial: Denial | None = None  # the one that a key can allow once
        self.warning: str | None = None  # the id of the one that a key can undo or keep
        self.warning_replaced_at = -math.inf
        self.withdrawn_at = self.replaced_at = self.denial_replaced_at = self.drawn_at = -math.inf

    @property
    def asked(self) -> str | None:
        return self.shown.id if self.shown else None

    def show(self, changes: list[Change]) -> None:
        workspace = self.workspace
        for change in changes:
            if isinstance(change, ApprovalEnded):
                ended = self.shown if change.id == self.asked else requests.find(workspace, change.id)
                self.news = messages.ending(ended, change.outcome)
        session, pending = workspace.session(self.session), workspace.pending(everywhere=self.everywhere)
        before, self.shown = self.asked, pending[0] if pending else None
        self.missed = session.missed_request
        now = time.monotonic()
        if before not in (self.asked, None) and (self.asked or before != self.answered):
            self.withdrawn_at = now
        if self.asked not in (before, None) and now < self.withdrawn_at + _REACTION_SECONDS:
            self.replaced_at = now

        offered = next(iter(allow_once.offered(workspace, 1)), None)
        if self.denial and offered and offered.key != self.denial.key:
            self.denial_replaced_at = now
        self.denial = offered
        warning = next((str(alert.event.id) for alert in reversed(alerts.unanswered(workspace))), None)
        if self.warning and warning != self.warning:
            self.warning_replaced_at = now
        self.warning = warning

        lines = [
            *describe(workspace, session),
            *(styled(problem, "red") for problem in workspace.problems()),
            "",
        ]
        lines += watch_screen.agents(workspace)
        keys = "   ".join(self._keys())
        room = shutil.get_terminal_size().lines - watch_screen.rows_of([*lines, keys]) - 1
        request = [styled(self.news, "dim"), ""] if self.news else []
        if pending:
            request = watch_screen.request(workspace, pending, room)
        lines += [*watch_screen.recent_activity(workspace, room - watch_screen.rows_of(request)), *request]
        self.drawn_at = now
        if self.text != (text := "\n".join([*lines, styled(keys, "bold")])):
            self.text = text
            bell = _BELL if self.asked not in (before, None) else ""
            print(f"{_CLEAR}{bell}{text}" if sys.stdout.isatty() else f"{text}\n", flush=True)

    def _keys(self) -> Iterator[str]:
        if self.shown:
            for choice in messages.choices(self.shown):
                yield f"{_key_of(choice)}: {choice['title'].lower()}"
        elif self.denial:
            yield f"e: allow once: {self.denial.summary or f'denial {self.denial.id}'}"
        if self.warning:
            yield f"u, k: undo or keep warning {self.warning}"
        if self.missed:
            yield f"m: switch to {self.missed}"
        yield "q: quit"

    def press(self, key: str) -> None:
        was_read = time.monotonic() > self.replaced_at + _READING_SECONDS
        try:
            if self.shown and (choice := _choice(self.shown, key)) and (was_read or not choice["approve"]):
                self.answered = self.shown.id
                home = self.workspace.open_root(self.shown.workspace)
                answers.answer(
                    home,
                    self.shown.id,
                    approve=choice["approve"],
                    remember=choice["remember"],
                    only=choice["only"],
                )
            elif self.denial and key == "e" and not self.shown:
                if time.monotonic() > self.denial_replaced_at + _READING_SECONDS:
                    self.news = messages.allowed_once(allow_once.allow(self.workspace, str(self.denial.id)))
            elif self.warning and key in ("u", "k"):
                if time.monotonic() > self.warning_replaced_at + _READING_SECONDS:
                    self.news = self._answer_warning(is_undo=key == "u")
            elif self.missed and key == "m":
                self.workspace.switch(self.session, self.missed)
        except Refusal as refusal:
            self.news = str(refusal)
            self.show([])

    def _answer_warning(self, *, is_undo: bool) -> str:
        if is_undo:
            return asyncio.run(undoing.undo(self.workspace, Wanted(warning=self.warning))).message
        return alerts.keep(self.workspace, self.warning)


def _key_of(choice: AnswerChoice) -> str:
    return _KEYS[choice["command"]]


def _choice(approval: Approval, key: str) -> AnswerChoice | None:
    return next((choice for choice in messages.choices(approval) if _key_of(choice) == key), None)

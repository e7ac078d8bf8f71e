"""Telling the client what changed, whichever process changed it."""

import asyncio
import logging
import os
import threading
from collections import deque
from contextlib import suppress

from lsprotocol import types

from lsp_server.changes import applying
from lsp_server.conversations.watching import (
    ApprovalEnded,
    ApprovalOpened,
    Change,
    ListChanged,
    Logged,
    ProblemFound,
    ProblemsChanged,
    Watcher,
    moments_to_poll,
)
from lsp_server.lsp.features import diagnostics
from lsp_server.lsp.features.standard_client import StandardClient
from lsp_server.lsp.server import ModesServer, inert
from lsp_server.model.refusal import Refusal
from lsp_server.protocol.notifications import notification_for
from lsp_server.protocol.results import ProblemsView
from lsp_server.system.paths import uri_of
from lsp_server.workspace.workspace import Workspace

logger = logging.getLogger(__name__)

_POLLS_FOR_EACH_SEARCH = 3  # for each folder's workspace and its rules, which seldom move
_DELIVERIES_KEPT = 1_000
_WARN_AFTER_SECONDS = 0.3  # by when the editor has opened a broken file, if it is going to


def register(server: ModesServer) -> None:
    follower = _Follower(server)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        follower.start()


class _Follower:
    """Keeps a watcher on each of the editor's workspaces, and passes on what they find."""

    def __init__(self, server: ModesServer) -> None:
        self._server = server
        self._standard_client = StandardClient(server)
        self._watchers: dict[Workspace, Watcher] = {}
        self._delivered: deque[object] = deque(maxlen=_DELIVERIES_KEPT)
        self._has_started = False
        self._ticks = 0
        self._is_due = threading.Event()
        self._failure = ""

    def start(self) -> None:
        if self._has_started:
            return
        self._poll()
        self._has_started = True
        self._server.send_changes = self._poll
        threading.Thread(target=self._keep_polling, args=[asyncio.get_running_loop()], daemon=True).start()

    def _keep_polling(self, loop: asyncio.AbstractEventLoop) -> None:
        """Wake the loop for each poll. A thread's sleep costs a third of a timer's, which keeps an idle server idle."""
        with suppress(RuntimeError):  # the loop has closed
            for _ in moments_to_poll(self._server.host):
                if not self._is_due.is_set():  # or else polls would pile up behind a busy loop
                    self._is_due.set()
                    loop.call_soon_threadsafe(self._tick)

    def _tick(self) -> None:
        self._is_due.clear()
        self._ticks += 1
        searches = not self._watchers or self._ticks % _POLLS_FOR_EACH_SEARCH == 0
        self._poll(searches=searches, wait_for_saves=True)

    def _poll(self, *, searches: bool = True, wait_for_saves: bool = False) -> None:
        try:
            if searches:
                self._follow_folders()
                self._follow_neighbours()
                if recovery := applying.recover(self._server.host):
                    self._server.tell(recovery, types.MessageType.Warning)
            for workspace, watcher in self._watchers.items():
                for change in watcher.poll(wait_for_saves=wait_for_saves):
                    if not self._is_repeat(change):
                        self._deliver(workspace, change)
            self._failure = ""
        except Exception as error:
            if self._failure != str(error):  # say it once, not at every poll
                self._failure = str(error)
                self._server.tell(self._failure, types.MessageType.Error)
                logger.error("Changes cannot be followed: %s", error, exc_info=not isinstance(error, Refusal))

    def _follow_folders(self) -> None:
        server = self._server
        for notice in server.folders.take_notices():
            server.tell(notice, types.MessageType.Warning)
        workspaces = server.folders.workspaces()
        for gone in self._watchers.keys() - workspaces:
            del self._watchers[gone]
            for approval in list(server.shown_approvals.values()):
                if not any(each.relative_at(approval.workspace) for each in workspaces):
                    self._deliver(gone, ApprovalEnded(approval.id, "cancelled"))
        for workspace in workspaces:
            if workspace not in self._watchers:
                workspace.session(server.session)
                self._watchers[workspace] = Watcher(workspace)
                logger.info("Following the workspace %s.", workspace.root)
                if self._has_started:
                    self._deliver(workspace, ListChanged(workspace.state().catalog))

    def _follow_neighbours(self) -> None:
        for buffer in self._server.buffers:
            if diagnostics.refresh_neighbours(self._server, buffer):
                diagnostics.publish_soon(self._server, buffer)

    def _is_repeat(self, change: Change) -> bool:
        """Whether the client has heard this already, from the watcher of a parent or of a child."""
        match change:
            case ApprovalOpened(approval):
                return approval.id in self._server.shown_approvals or approval.id in self._delivered
            case ApprovalEnded(id):
                key: object = id
            case Logged(event):
                key = event.id, event.at
            case _:
                return False
        if key in self._delivered:
            return True
        self._delivered.append(key)
        return False

    def _deliver(self, workspace: Workspace, change: Change) -> None:
        server = self._server
        match change:
            case ApprovalOpened(approval):
                server.shown_approvals[approval.id] = approval
            case ListChanged():  # what waits for trust may have changed with it
                for buffer in server.buffers:
                    if buffer.kind == "project":
                        diagnostics.publish_soon(server, buffer)
            case ProblemFound(problem):
                logger.warning("%s", problem)
                asyncio.get_running_loop().call_later(_WARN_AFTER_SECONDS, self._warn, workspace, problem)
            case ProblemsChanged() if server.client.lists_problems:
                asyncio.get_running_loop().call_later(_WARN_AFTER_SECONDS, self._list_problems, workspace)
        if not server.client.knows_modes:
            self._standard_client.show(workspace, change)
        elif notification := notification_for(workspace, change):
            server.protocol.notify(notification.method, notification.params)
        if isinstance(change, ApprovalEnded):
            server.shown_approvals.pop(change.id, None)

    def _warn(self, workspace: Workspace, problem: str) -> None:
        is_listed = self._server.client.lists_problems and problem in workspace.problems()
        if not is_listed:
            for text in self._unseen(workspace, [problem]):
                self._server.tell(text, types.MessageType.Warning)

    def _list_problems(self, workspace: Workspace) -> None:
        with suppress(Refusal):  # which the next poll reports
            problems = [inert(text) for text in self._unseen(workspace, workspace.problems())]
            params = ProblemsView(workspace=uri_of(workspace.root), problems=problems)
            self._server.protocol.notify("modes/didChangeProblems", params)

    def _unseen(self, workspace: Workspace, problems: list[str]) -> list[str]:
        """Leave out the problems of an open modes file, which shows its own."""
        starts = tuple(f"{buffer.path}:" for buffer in self._server.buffers if buffer.holds_modes)
        return [
            each.removeprefix(os.path.join(workspace.root, ""))
            for each in problems
            if not each.startswith(starts)
        ]

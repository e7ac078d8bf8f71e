"""Telling the client what changed, whichever process changed it."""

import asyncio
import os
import traceback
from contextlib import suppress
from threading import Event, Thread

from lsprotocol import types

from lsp_server.lsp import publishing
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features.plain import PlainClient
from lsp_server.lsp.features.server import ModesServer
from lsp_server.lsp.folders import path_of
from lsp_server.model.refusal import Refusal
from lsp_server.runs import applying
from lsp_server.workspace.watching import (
    Baseline,
    Change,
    ListChanged,
    Requested,
    Resolved,
    Troubled,
    Watcher,
    moments_to_poll,
    notification,
)
from lsp_server.workspace.workspace import Workspace

_POLLS_FOR_EACH_SEARCH = 3  # for each folder's workspace and its rules, which seldom move
_WARN_AFTER_SECONDS = 0.3  # by when the editor has opened a broken file, if it is going to


def register(server: ModesServer, editor: Editor) -> None:
    follower = _Follower(editor, PlainClient(server))

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        follower.start()


class _Follower:
    def __init__(self, editor: Editor, plain: PlainClient) -> None:
        self.editor = editor
        self.plain = plain
        self.watchers: dict[Workspace, Watcher] = {}
        self.polls = 0
        self.is_due = Event()
        self.failure = ""

    def start(self) -> None:
        """Loading the workspaces waits for one poll, so that an open file gets its diagnostics first."""
        if self.editor.catch_up != self.poll:
            self.editor.catch_up = self.poll
            Thread(target=self.keep_polling, args=[asyncio.get_running_loop()], daemon=True).start()

    def keep_polling(self, loop: asyncio.AbstractEventLoop) -> None:
        """A thread wakes for a third of what the loop's timer costs, which keeps an idle server idle."""
        with suppress(RuntimeError):  # the loop has closed
            for _ in moments_to_poll(self.editor.host):
                if not self.is_due.is_set():  # or else polls would pile up behind a busy loop
                    self.is_due.set()
                    loop.call_soon_threadsafe(self.tick)

    def tick(self) -> None:
        self.is_due.clear()
        self.poll(patiently=True)

    def poll(self, *, patiently: bool = False) -> None:
        try:
            self.polls += 1
            if not (patiently and self.watchers and self.polls % _POLLS_FOR_EACH_SEARCH):
                self.follow_folders()
                self.follow_rules()
                if recovery := applying.recover(self.editor.host):
                    self.editor.tell(recovery, "warning")
            for workspace, watcher in self.watchers.items():
                for change in watcher.poll(patiently=patiently):
                    self.deliver(workspace, change)
            self.failure = ""
        except Exception as error:
            if self.failure != str(error):  # say it once, not at every poll
                self.failure = str(error)
                self.editor.tell(self.failure, "error")
                if not isinstance(error, Refusal):
                    traceback.print_exc()

    def follow_folders(self) -> None:
        for notice in self.editor.folders.take_notices():
            self.editor.tell(notice, "warning")
        workspaces = self.editor.folders.workspaces()
        for gone in self.watchers.keys() - workspaces:
            del self.watchers[gone]
            for approval in [each for each in self.editor.approvals.values() if each.workspace == gone.root]:
                self.deliver(gone, Resolved(approval.id, "cancelled"))
        for workspace in workspaces:
            if workspace not in self.watchers:
                workspace.session(self.editor.session)
                self.watchers[workspace] = Watcher(
                    workspace, self.editor.baselines.pop(workspace.root, None) or Baseline.unknown(workspace)
                )

    def follow_rules(self) -> None:
        for buffer in self.editor.buffers.values():
            if publishing.refresh_rules_paths(self.editor, buffer):
                publishing.publish_soon(self.editor, buffer.uri)

    def warn(self, workspace: Workspace, problem: str) -> None:
        """A modes file that is open shows its own problems."""
        open_paths = (path_of(each.uri) for each in self.editor.buffers.values() if each.holds_modes)
        if not any(problem.startswith(f"{path}:") for path in open_paths):
            self.editor.tell(problem.removeprefix(os.path.join(workspace.root, "")), "warning")

    def deliver(self, workspace: Workspace, change: Change) -> None:
        editor = self.editor
        if isinstance(change, Requested):
            editor.approvals[change.approval.id] = change.approval
        if isinstance(change, ListChanged):  # what waits for trust may have changed with it
            for buffer in (each for each in editor.buffers.values() if each.kind == "project"):
                publishing.publish_soon(editor, buffer.uri)
        if isinstance(change, Troubled):
            asyncio.get_running_loop().call_later(_WARN_AFTER_SECONDS, self.warn, workspace, change.problem)
        elif editor.knows_modes:
            editor.notify(*notification(workspace, change))
        else:
            self.plain.show(workspace, change)
        if isinstance(change, Resolved):
            editor.approvals.pop(change.id, None)

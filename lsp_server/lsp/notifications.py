"""Telling the client what changed, whichever process changed it."""

import asyncio
import traceback

from lsprotocol import types

from lsp_server.lsp.plain import PlainClient
from lsp_server.lsp.server import ModesServer
from lsp_server.model.refusal import Refusal
from lsp_server.workspace import views
from lsp_server.workspace.asking import POLL_SECONDS
from lsp_server.workspace.watching import (
    Change,
    ListChanged,
    Requested,
    Resolved,
    Switched,
    Troubled,
    Watcher,
)
from lsp_server.workspace.workspace import Workspace

_MAX_PATIENCE = 5  # polls to sit out while a file is being written


def register(server: ModesServer) -> None:
    follower = _Follower(server)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        follower.start()


class _Follower:
    def __init__(self, server: ModesServer) -> None:
        self.server = server
        self.plain = PlainClient(server)
        self.watchers: dict[Workspace, Watcher] = {}
        self.is_started = False
        self.waited = 0
        self.failure = ""

    def start(self) -> None:
        if not self.is_started:
            self.server.catch_up = self.poll
            self.tick()
            self.is_started = True

    def tick(self) -> None:
        asyncio.get_running_loop().call_later(POLL_SECONDS, self.tick)
        # Editors empty or move a file before they write it. That moment is not a change to report.
        if self.waited < _MAX_PATIENCE and any(each.is_being_written() for each in self.watchers):
            self.waited += 1
        else:
            self.waited = 0
            self.poll()

    def poll(self) -> None:
        try:
            self.follow_folders()
            for workspace, watcher in self.watchers.items():
                for change in watcher.poll():
                    self.deliver(workspace, change)
            self.failure = ""
        except Exception as error:
            if self.failure != str(error):  # say it once, not at every poll
                self.failure = str(error)
                self.server.tell(self.failure, types.MessageType.Error)
                if not isinstance(error, Refusal):
                    traceback.print_exc()

    def follow_folders(self) -> None:
        workspaces = self.server.folders.workspaces()
        for gone in self.watchers.keys() - workspaces:
            del self.watchers[gone]
            for approval in [each for each in self.server.approvals.values() if each.workspace == gone.root]:
                self.deliver(gone, Resolved(approval.id, "cancelled"))
        for workspace in workspaces:
            if workspace not in self.watchers:
                workspace.session(self.server.session)
                self.watchers[workspace] = Watcher(workspace)
                if self.is_started:
                    self.deliver(workspace, ListChanged(views.modes(workspace.catalog)))

    def deliver(self, workspace: Workspace, change: Change) -> None:
        server = self.server
        if isinstance(change, Requested):
            server.approvals[change.approval.id] = change.approval
        if isinstance(change, Troubled):
            server.tell(change.problem, types.MessageType.Warning)
        elif server.client_knows_modes:
            server.protocol.notify(*_notification(workspace, change))
        else:
            self.plain.show(workspace, change)
        if isinstance(change, Resolved):
            server.approvals.pop(change.id, None)


def _notification(
    workspace: Workspace, change: Switched | ListChanged | Requested | Resolved
) -> tuple[str, views.Json]:
    match change:
        case Switched(session, previous, cause):
            return "modes/didSwitch", views.session(workspace, session) | {
                "previous": previous,
                "cause": cause,
            }
        case ListChanged(modes):
            return "modes/didChangeList", {"workspace": views.uri(workspace.root), "modes": modes}
        case Requested(approval):
            return "modes/didRequestApproval", views.approval(approval)
        case Resolved():
            return "modes/didResolveApproval", change._asdict()

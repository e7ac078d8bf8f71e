"""The commands of `workspace/executeCommand`. Each takes a folder's URI as an optional last argument."""

import inspect
from collections.abc import Callable
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from lsp_server.approvals import answers, missed, requests
from lsp_server.changes import alerts, undoing
from lsp_server.changes.selecting import Wanted
from lsp_server.conversations import own_modes
from lsp_server.lsp.server import ModesServer
from lsp_server.model.approvals import Answer
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted, series
from lsp_server.protocol import change_views, messages, prompts, request_views, views
from lsp_server.protocol.results import (
    AcceptedView,
    AllowView,
    ExceptionView,
    MessageView,
    ModesView,
    OutcomeView,
    SessionView,
    UndoView,
)
from lsp_server.system import locks
from lsp_server.system.paths import uri_of
from lsp_server.workspace import accepting, trust
from lsp_server.workspace.workspace import Workspace

SWITCH = "modes.switch"
ALLOW_ONCE = "modes.allowOnce"
ALLOW_FOR_AN_HOUR = "modes.allowForAnHour"
REVOKE = "modes.revoke"
REJOIN = "modes.rejoin"
APPLY_EDIT = "modes.applyEdit"  # for a client whose code actions cannot hold an edit
ACCEPT = "modes.accept"
STATUS = "modes.status"
UNDO = "modes.undo"
UNDO_WARNING = "modes.undoWarning"
REDO = "modes.redo"
KEEP = "modes.keep"
TRUST = "modes.trust"
TRUST_MODE = "modes.trustMode"
REVOKE_TRUST = "modes.revokeTrust"


def register(server: ModesServer) -> None:
    @_command(server, SWITCH)
    def switch(slug: str | None, folder: str | None) -> SessionView:
        workspace = server.folders.named(folder)
        if slug is None:
            message = f"{SWITCH} needs a mode's slug. {workspace.state().catalog.offer()}"
            server.tell(message, types.MessageType.Warning)
            raise JsonRpcInvalidParams(message)
        session = workspace.switch(server.session, slug)
        server.warn_if_unsaved(session.mode)
        return views.session(workspace, session)

    for name, given in prompts.ANSWERS.items():
        _register_answer(server, name, given)
    for name, given in prompts.ANSWERS_TO_MISSED.items():
        _register_answer_to_missed(server, name, given)

    @_command(server, REJOIN)
    def rejoin(agent: str | None, folder: str | None) -> SessionView:
        return views.session(*own_modes.rejoin(server.folders.named(folder), agent or "", server.session))

    @server.command(APPLY_EDIT)
    async def apply_edit(edit: types.WorkspaceEdit) -> None:
        await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))

    @_command(server, ALLOW_ONCE)
    def allow(id: str | None, folder: str | None) -> ExceptionView:
        result = request_views.allow_once(server.folders.named(folder), id)
        server.tell(result["message"])
        return result

    @_command(server, ALLOW_FOR_AN_HOUR)
    def allow_for_an_hour(id: str | None, folder: str | None) -> AllowView:
        result = request_views.allow(server.folders.named(folder), id, 3600, dry_run=False)
        server.tell(result["message"])
        return result

    @_command(server, REVOKE)
    async def revoke(id: str | None, folder: str | None) -> MessageView:
        async with locks.exclusively_async(server.host.folders.saving_lock):
            result = request_views.revoke(server.folders.named(folder), id or "")
        server.tell(result["message"])
        return result

    _register_undos(server)

    @_command(server, STATUS)
    def status(folder: str | None) -> SessionView:
        workspace = server.folders.named(folder)
        session = workspace.session(server.session)
        server.tell(messages.status(workspace, session))
        return views.session(workspace, session)

    @_command(server, ACCEPT)
    def accept(folder: str | None) -> AcceptedView:
        result = views.accepted(accepting.accept(server.folders.named(folder)))
        server.tell(result["message"])
        return result

    @_command(server, TRUST)
    def trust_all(folder: str | None) -> ModesView:
        return set_trust(folder, trusted=True)

    @_command(server, TRUST_MODE)
    def trust_one(slug: str | None, basis: str | None, folder: str | None) -> ModesView:
        return set_trust(folder, trusted=True, shown=basis, only=slug or "")

    @_command(server, REVOKE_TRUST)
    def revoke_trust(folder: str | None) -> ModesView:
        return set_trust(folder, trusted=False)

    def set_trust(
        folder: str | None, *, trusted: bool, shown: str | None = None, only: str | None = None
    ) -> ModesView:
        workspace = server.folders.named(folder)
        trust.set_trust(workspace, trusted=trusted, shown=shown, only=only)
        return views.modes(workspace.state().catalog)


def trusting(workspace: Workspace, slug: str) -> types.Command | None:
    """Return the command that trusts one mode as it is saved, under a title that says what it gains."""
    for mode, gains in trust.candidates(workspace):
        if mode.slug == slug and mode.awaits_trust:
            title = f"Trust {quoted(slug)}, as saved, to {series(gains)}"
            return types.Command(
                title, TRUST_MODE, arguments=[slug, trust.basis(workspace), uri_of(workspace.root)]
            )
    return None


def _register_undos(server: ModesServer) -> None:
    async def take_back(wanted: Wanted, folder: str | None) -> UndoView:
        result = change_views.undone(await undoing.undo(server.folders.named(folder), wanted))
        server.tell(result["message"])
        return result

    @_command(server, UNDO)
    async def undo(agent: str | None, folder: str | None) -> UndoView:
        return await take_back(Wanted(agent), folder)

    @_command(server, UNDO_WARNING)
    async def undo_warning(id: str | None, folder: str | None) -> UndoView:
        alert = alerts.find(server.folders.named(folder), id)
        return await take_back(Wanted(warning=str(alert.event.id)), folder)

    @_command(server, REDO)
    async def redo(folder: str | None) -> UndoView:
        return await take_back(Wanted(is_redo=True), folder)

    @_command(server, KEEP)
    def keep(id: str | None, folder: str | None) -> MessageView:
        message = alerts.keep(server.folders.named(folder), id)
        server.tell(message)
        return {"message": message}


def _register_answer(server: ModesServer, name: str, given: Answer) -> None:
    @_command(server, name)
    def answer(id: str | None, folder: str | None) -> OutcomeView:
        folders = server.folders
        if not id:
            id = requests.only_pending([folders.named(folder)] if folder else folders.workspaces()).id
        outcome = answers.answer(folders.named(folder) if folder else folders.with_approval(id), id, given)
        if outcome != ("approved" if given.approve else "rejected"):
            server.tell(prompts.too_late(outcome), types.MessageType.Warning)
        return {"outcome": outcome}


def _register_answer_to_missed(server: ModesServer, name: str, given: Answer) -> None:
    @_command(server, name)
    def answer(id: str | None, folder: str | None) -> MessageView:
        workspace = server.folders.with_approval(id) if id and not folder else server.folders.named(folder)
        message = prompts.after_missed(missed.answer(workspace, id, given), given)
        if given.approve:
            server.tell(message)
        return {"message": message}


def _command(server: ModesServer, name: str) -> Callable[[Callable[..., object]], None]:
    """Register a command whose arguments are optional strings. pygls has no optional arguments."""

    def register(handler: Callable[..., object]) -> None:
        count = len(inspect.signature(handler).parameters)

        @server.command(name)
        async def run(*arguments: Any) -> object:
            if len(arguments) > count or not all(isinstance(each, str | None) for each in arguments):
                raise JsonRpcInvalidParams(f"This command takes at most {count} strings.")
            missing = [None] * (count - len(arguments))
            try:
                result = handler(*arguments, *missing)
                return await result if inspect.isawaitable(result) else result
            except Refusal as refusal:
                if not server.client.knows_modes:  # Helix shows neither a command's result nor its error
                    server.tell(str(refusal), types.MessageType.Error)
                raise

    return register

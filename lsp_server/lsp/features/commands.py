"""The commands of `workspace/executeCommand`. Each takes a folder's URI as an optional last argument."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from lsp_server.approvals import allow_once, answers, requests
from lsp_server.lsp.server import ModesServer
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted, series
from lsp_server.protocol import messages, views
from lsp_server.protocol.results import (
    AcceptedView,
    AnswerChoice,
    ExceptionView,
    ModesView,
    OutcomeView,
    SessionView,
)
from lsp_server.system.paths import uri_of
from lsp_server.workspace import accepting, trust
from lsp_server.workspace.workspace import Workspace

SWITCH = "modes.switch"
ALLOW_ONCE = "modes.allowOnce"
APPLY_EDIT = "modes.applyEdit"  # for a client whose code actions cannot hold an edit
ACCEPT = "modes.accept"
STATUS = "modes.status"
TRUST = "modes.trust"
TRUST_MODE = "modes.trustMode"
REVOKE_TRUST = "modes.revokeTrust"


def register(server: ModesServer) -> None:
    @server.command(SWITCH)
    def switch(*arguments: Any) -> SessionView:
        slug, folder = _texts(arguments, at_most=2)
        with _showing_refusals(server):
            workspace = server.folders.named(folder)
            if slug is None:
                message = f"{SWITCH} needs a mode's slug. {workspace.state().catalog.offer()}"
                server.tell(message, types.MessageType.Warning)
                raise JsonRpcInvalidParams(message)
            session = workspace.switch(server.session, slug)
            if session.mode.path and server.buffers.unsaved(session.mode.path):
                notice = f"The mode is {quoted(slug)} as it is saved. Your edits to its file count once you save them."
                server.tell(notice, types.MessageType.Warning)
            return views.session(workspace, session)

    for choice in (messages.APPROVE, messages.APPROVE_ONLY, messages.APPROVE_ALWAYS, messages.REJECT):
        _register_answer(server, choice)

    @server.command(APPLY_EDIT)
    async def apply_edit(edit: types.WorkspaceEdit) -> None:
        await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit))

    @server.command(ALLOW_ONCE)
    def allow(*arguments: Any) -> ExceptionView:
        id, folder = _texts(arguments, at_most=2)
        with _showing_refusals(server):
            result = views.exception(allow_once.allow(server.folders.named(folder), id))
            server.tell(result["message"])
            return result

    @server.command(STATUS)
    def status(*arguments: Any) -> SessionView:
        [folder] = _texts(arguments, at_most=1)
        with _showing_refusals(server):
            workspace = server.folders.named(folder)
            session = workspace.session(server.session)
            server.tell(messages.status(workspace, session))
            return views.session(workspace, session)

    @server.command(ACCEPT)
    def accept(*arguments: Any) -> AcceptedView:
        [folder] = _texts(arguments, at_most=1)
        with _showing_refusals(server):
            result = views.accepted(accepting.accept(server.folders.named(folder)))
            server.tell(result["message"])
            return result

    @server.command(TRUST)
    def trust_all(*arguments: Any) -> ModesView:
        [folder] = _texts(arguments, at_most=1)
        return set_trust(folder, trusted=True)

    @server.command(TRUST_MODE)
    def trust_one(*arguments: Any) -> ModesView:
        slug, basis, folder = _texts(arguments, at_most=3)
        return set_trust(folder, trusted=True, shown=basis, only=slug or "")

    @server.command(REVOKE_TRUST)
    def revoke_trust(*arguments: Any) -> ModesView:
        [folder] = _texts(arguments, at_most=1)
        return set_trust(folder, trusted=False)

    def set_trust(
        folder: str | None, *, trusted: bool, shown: str | None = None, only: str | None = None
    ) -> ModesView:
        with _showing_refusals(server):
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


def _register_answer(server: ModesServer, choice: AnswerChoice) -> None:
    @server.command(choice["command"])
    def answer(*arguments: Any) -> OutcomeView:
        id, folder = _texts(arguments, at_most=2)
        folders = server.folders
        with _showing_refusals(server):
            if not id:
                id = requests.only_pending([folders.named(folder)] if folder else folders.workspaces()).id
            workspace = folders.named(folder) if folder else folders.with_approval(id)
            outcome = answers.answer(
                workspace, id, approve=choice["approve"], remember=choice["remember"], only=choice["only"]
            )
        if outcome != ("approved" if choice["approve"] else "rejected"):
            server.tell(messages.too_late(outcome), types.MessageType.Warning)
        return {"outcome": outcome}


def _texts(arguments: tuple[object, ...], *, at_most: int) -> list[str | None]:
    """Return a command's arguments, with None for each that is missing. pygls has no optional ones."""
    texts = [each for each in arguments if each is None or isinstance(each, str)]
    if len(texts) != len(arguments) or len(texts) > at_most:
        raise JsonRpcInvalidParams(f"This command takes at most {at_most} strings.")
    return texts + [None] * (at_most - len(texts))


@contextmanager
def _showing_refusals(server: ModesServer) -> Iterator[None]:
    """Tell the user why a command was refused. Helix shows neither a command's result nor its error."""
    try:
        yield
    except Refusal as refusal:
        if not server.client.knows_modes:
            server.tell(str(refusal), types.MessageType.Error)
        raise

"""The commands of `workspace/executeCommand`. Each takes a folder's URI as an optional last argument."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from lsp_server.lsp.server import ModesServer
from lsp_server.model.refusal import Refusal
from lsp_server.protocol import messages, views
from lsp_server.protocol.results import AnswerChoice, ExceptionView, ModesView, OutcomeView, SessionView
from lsp_server.workspace import approvals, exceptions, preferences

SWITCH = "modes.switch"
APPROVE = "modes.approve"
APPROVE_ONLY = "modes.approveOnly"
ALLOW_ONCE = "modes.allowOnce"
REJECT = "modes.reject"
STATUS = "modes.status"
TRUST = "modes.trust"


def register(server: ModesServer) -> None:
    @server.command(SWITCH)
    def switch(*arguments: Any) -> SessionView:
        slug, folder = _texts(arguments, at_most=2)
        with _showing_refusals(server):
            workspace = server.folders.named(folder)
            if slug is None:
                message = f"{SWITCH} needs a mode's slug. {workspace.catalog.offer()}"
                server.tell(message, types.MessageType.Warning)
                raise JsonRpcInvalidParams(message)
            return views.session(workspace, workspace.switch(server.session, slug))

    @server.command(APPROVE)
    def approve(*arguments: Any) -> OutcomeView:
        id, folder = _texts(arguments, at_most=2)
        with _showing_refusals(server):
            return _answer(server, id, folder, approve=True)

    @server.command(APPROVE_ONLY)
    def approve_only(*arguments: Any) -> OutcomeView:
        id, folder = _texts(arguments, at_most=2)
        with _showing_refusals(server):
            return _answer(server, id, folder, approve=True, only=True)

    @server.command(ALLOW_ONCE)
    def allow_once(*arguments: Any) -> ExceptionView:
        id, folder = _texts(arguments, at_most=2)
        with _showing_refusals(server):
            result = views.exception(exceptions.allow_once(server.folders.named(folder), id))
            server.tell(result["message"])
            return result

    @server.command(REJECT)
    def reject(*arguments: Any) -> OutcomeView:
        id, folder = _texts(arguments, at_most=2)
        with _showing_refusals(server):
            return _answer(server, id, folder, approve=False)

    @server.command(STATUS)
    def status(*arguments: Any) -> SessionView:
        [folder] = _texts(arguments, at_most=1)
        with _showing_refusals(server):
            workspace = server.folders.named(folder)
            session = workspace.session(server.session)
            server.tell(messages.status(workspace, session))
            return views.session(workspace, session)

    @server.command(TRUST)
    def trust(*arguments: Any) -> ModesView:
        [folder] = _texts(arguments, at_most=1)
        with _showing_refusals(server):
            workspace = server.folders.named(folder)
            preferences.trust(workspace, trusted=True)
            return views.modes(workspace.catalog)


def answering(choice: AnswerChoice) -> str:
    """Return the command that gives an answer."""
    if not choice["approve"]:
        return REJECT
    return APPROVE_ONLY if choice["only"] else APPROVE


def _answer(
    server: ModesServer, id: str | None, folder: str | None, *, approve: bool, only: bool = False
) -> OutcomeView:
    folders = server.folders
    if not id:
        id = approvals.only_pending([folders.named(folder)] if folder else folders.workspaces()).id
    workspace = folders.named(folder) if folder else folders.with_approval(id)
    outcome = approvals.answer(workspace, id, approve=approve, only=only)
    if outcome != ("approved" if approve else "rejected"):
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

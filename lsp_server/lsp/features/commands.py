"""`workspace/executeCommand`. Each command takes a folder's URI as an optional last argument."""

from collections.abc import Callable
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features.server import ModesServer
from lsp_server.model.refusal import Refusal
from lsp_server.workspace import asking, preferences, views, wording
from lsp_server.workspace.views import Json

SWITCH, APPROVE, REJECT, STATUS = "modes.switch", "modes.approve", "modes.reject", "modes.status"
TRUST = "modes.trust"


def _switch(editor: Editor, slug: str | None = None, folder: str | None = None) -> Json:
    workspace = editor.folders.named(folder)
    if slug is None:
        message = f"{SWITCH} needs a mode's slug. {workspace.catalog.offer()}"
        editor.tell(message, "warning")
        raise JsonRpcInvalidParams(message)
    return views.session(workspace, workspace.switch(editor.session, slug))


def _answer(editor: Editor, id: str | None = None, folder: str | None = None, *, approve: bool) -> Json:
    named = editor.folders.named(folder) if folder else None
    id = id or asking.only_pending([named] if named else editor.folders.workspaces()).id
    outcome = asking.answer(named or editor.asked_in(id), id, approve=approve)
    if outcome != ("approved" if approve else "rejected"):
        editor.tell(f"That came too late. {wording.ENDINGS[outcome]}", "warning")
    return {"outcome": outcome}


def _status(editor: Editor, folder: str | None = None) -> Json:
    workspace = editor.folders.named(folder)
    session = workspace.session(editor.session)
    editor.tell(wording.status(session))
    return views.session(workspace, session)


def _trust(editor: Editor, folder: str | None = None) -> Json:
    workspace = editor.folders.named(folder)
    preferences.trust(workspace, trusted=True)
    return {"modes": views.modes(workspace.catalog)}


# Each command, and the most arguments that it takes.
_COMMANDS: dict[str, tuple[Callable[..., Json], int]] = {
    SWITCH: (_switch, 2),
    APPROVE: (partial(_answer, approve=True), 2),
    REJECT: (partial(_answer, approve=False), 2),
    STATUS: (_status, 1),
    TRUST: (_trust, 1),
}


def register(server: ModesServer, editor: Editor) -> None:
    @server.feature(types.WORKSPACE_EXECUTE_COMMAND)
    def execute(params: types.ExecuteCommandParams) -> Json:
        if params.command not in _COMMANDS:
            raise JsonRpcInvalidParams(f"Unknown command: {params.command}")
        (run, most), arguments = _COMMANDS[params.command], params.arguments or ()
        if len(arguments) > most or not all(each is None or isinstance(each, str) for each in arguments):
            raise JsonRpcInvalidParams(f"{params.command} takes at most {most} strings.")
        with server.replying():
            try:
                return run(editor, *arguments)
            except Refusal as refusal:
                if not editor.knows_modes:  # Helix shows neither a command's result nor its error
                    editor.tell(str(refusal), "error")
                raise

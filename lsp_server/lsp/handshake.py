"""`initialize`: taking in the editor's capabilities and folders, and announcing ours."""

from typing import Any
from urllib.parse import urlsplit

from pygls.uris import from_fs_path

from lsp_server import __version__
from lsp_server.lsp import sync
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.messages import Malformed, field
from lsp_server.lsp.text import ENCODINGS
from lsp_server.model.words import quoted
from lsp_server.workspace.roots import find_root
from lsp_server.workspace.views import Json
from lsp_server.workspace.watching import Baseline

_INCREMENTAL = 2

# pygls would work these out from `features/`, which is not loaded yet. A test holds the two together.
_CAPABILITIES = {
    "textDocumentSync": {"openClose": True, "change": _INCREMENTAL, "save": False},
    "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
    "completionProvider": {"triggerCharacters": ['"', "["]},
    "hoverProvider": True,
    "definitionProvider": True,
    "referencesProvider": True,
    "documentSymbolProvider": True,
    "workspaceSymbolProvider": {"resolveProvider": False},
    "foldingRangeProvider": True,
    "codeLensProvider": {"resolveProvider": False},
    "codeActionProvider": {
        "codeActionKinds": ["quickfix", "source.fixAll", "refactor", "agentModes"],
        "resolveProvider": True,
    },
    "executeCommandProvider": {
        "commands": ["modes.switch", "modes.approve", "modes.reject", "modes.status", "modes.trust"]
    },
    "experimental": {"modes": {"version": 1}},
}


def initialize(editor: Editor, params: Any) -> Json:
    if not isinstance(params, dict):
        raise Malformed("The params must be an object.")
    if params.get("capabilities") != []:  # which is how Neovim sends an empty table
        editor.capabilities = field(params, "capabilities", dict)
    uris = sync.folder_uris(params, "workspaceFolders") or _root(params)
    editor.folders.change([_readable(uri) for uri in uris], [])
    editor.baselines = {
        root: Baseline.now(editor.host, root) for root in map(find_root, editor.folders.paths)
    }
    encodings = (each for each in editor.choices("general.positionEncodings") if each in ENCODINGS)
    editor.encoding = next(encodings, editor.encoding)
    rename = {"prepareProvider": True} if editor.can("textDocument.rename.prepareSupport") else True
    return {
        "capabilities": {**_CAPABILITIES, "positionEncoding": editor.encoding, "renameProvider": rename},
        "serverInfo": {"name": "agent-modes", "version": __version__},
    }


def _readable(uri: str) -> str:
    """Or else the default folder would stand in for it, with another workspace's mode."""
    try:
        uri.encode()
        urlsplit(uri)
    except ValueError as error:
        raise Malformed(f"{quoted(uri)} is not a URI: {error}") from None
    return uri


def _root(params: Json) -> list[str]:
    """An older editor names one folder."""
    if params.get("rootUri"):
        return [field(params, "rootUri", str)]
    return [from_fs_path(field(params, "rootPath", str)) or ""] if params.get("rootPath") else []

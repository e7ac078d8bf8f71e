"""Telling other processes which files have unsaved changes in this editor, and when it saves one.

An undo must not go under the first, and the second is no agent's change. A client may say so itself, for every
buffer. Otherwise it is told from the documents that the client keeps in step with us.
"""

from lsprotocol import types

from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.folders import path_of
from lsp_server.lsp.server import ModesServer
from lsp_server.protocol.params import BufferParams
from lsp_server.protocol.results import EmptyView
from lsp_server.workspace.workspace import Workspace


def register(server: ModesServer) -> None:
    @server.request("modes/noteBuffer")
    def note_buffer(workspace: Workspace, params: BufferParams) -> EmptyView:
        _note(server, params.uri, is_unsaved=params.state == "unsaved", is_save=params.state == "saved")
        return {}

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def did_save(params: types.DidSaveTextDocumentParams) -> None:
        _note(server, params.text_document.uri, is_unsaved=False, is_save=True)


def follow_change(server: ModesServer, buffer: Buffer) -> None:
    """A reload from the disk is a change too, so the text must tell."""
    if not server.client.reports_buffers:
        _note(server, buffer.uri, is_unsaved=not buffer.is_as_on_disk())


def follow_close(server: ModesServer, uri: str) -> None:
    if not server.client.reports_buffers:
        _note(server, uri, is_unsaved=False)


def _note(server: ModesServer, uri: str, *, is_unsaved: bool, is_save: bool = False) -> None:
    if path := path_of(uri):
        server.host.editors.set_unsaved(path, is_unsaved)
        if is_save:
            server.host.editors.note_save(path)

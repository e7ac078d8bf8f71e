"""Following the editor: what it can do, and which folders and documents it has open."""

import logging
import os
from contextlib import suppress

from lsprotocol import types

from lsp_server.catalog.sources import global_candidates
from lsp_server.lsp.buffers import COMPARED_CHARACTERS, Buffer, BufferKind, SharedByVersions
from lsp_server.lsp.capabilities import ClientSupport
from lsp_server.lsp.features import diagnostics, unsaved
from lsp_server.lsp.folders import folder_uris, path_of
from lsp_server.lsp.server import ModesServer
from lsp_server.lsp.text import Text
from lsp_server.model.modes import GLOBAL_FILES, PROJECT_FILES
from lsp_server.model.refusal import Refusal

logger = logging.getLogger(__name__)


def register(server: ModesServer) -> None:
    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        server.client = ClientSupport.of(params.capabilities)
        server.buffers.encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
        server.folders.change(folder_uris(params))
        logger.info("Version %s serves %s, with %s.", server.version, server.folders.paths, server.client)

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def did_change_folders(params: types.DidChangeWorkspaceFoldersParams) -> None:
        added, removed = params.event.added, params.event.removed
        server.folders.change([folder.uri for folder in added], [folder.uri for folder in removed])
        server.send_changes()

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        document = params.text_document
        kind = _kind(server, document.uri)
        shared = SharedByVersions(has_text=kind != "other" or len(document.text) <= COMPARED_CHARACTERS)
        content = Text.of(document.text if shared.has_text else "", server.buffers.encoding)
        buffer = Buffer(document.uri, content, kind, document.version, shared)
        server.buffers.put(buffer)
        diagnostics.refresh_neighbours(server, buffer)
        if diagnostics.can_have_any(server, buffer):
            diagnostics.publish_soon(server, buffer)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        if earlier := server.buffers.get(params.text_document.uri):
            buffer = earlier.changed(params.content_changes, params.text_document.version)
            server.buffers.put(buffer)
            unsaved.follow_change(server, buffer)
            if buffer.kind != "other":
                diagnostics.publish_soon(server, buffer)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        buffer = server.buffers.close(params.text_document.uri)
        unsaved.follow_close(server, params.text_document.uri)
        if buffer and diagnostics.can_have_any(server, buffer):
            diagnostics.withdraw(server, buffer)


def _kind(server: ModesServer, uri: str) -> BufferKind:
    path, folders = path_of(uri) or uri.partition("?")[0], server.host.folders
    name = os.path.basename(path)
    if name in PROJECT_FILES:
        return "project"
    if name in GLOBAL_FILES:
        return "global"
    with suppress(Refusal, ValueError):
        real = os.path.realpath(path)
        if real in map(os.path.realpath, folders.settings_files):
            return "settings"
        settings = server.folders.named(None).state().settings
        if real in map(os.path.realpath, global_candidates(folders, settings)):
            return "global"
    return "other"

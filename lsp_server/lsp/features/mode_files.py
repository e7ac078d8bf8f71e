"""The requests about the modes files. One with unsaved changes is changed in the editor, not on disk."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import get_args

from lsprotocol import types

from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.server import ModesServer
from lsp_server.mode_files import editing, settings_file
from lsp_server.model.modes import Scope
from lsp_server.model.refusal import Refusal
from lsp_server.protocol import results, views
from lsp_server.protocol.definitions import as_entry
from lsp_server.protocol.params import CreateParams, DeleteParams, FilesParams, Params, SaveParams
from lsp_server.syntax.edits import difference
from lsp_server.system import locks, saving
from lsp_server.system.paths import uri_of
from lsp_server.workspace.workspace import Workspace


def register(server: ModesServer) -> None:
    writer = _Writer(server)

    @server.request("modes/files")
    def files(workspace: Workspace, params: FilesParams) -> results.FilesView:
        if params.create_settings:
            settings_file.create(workspace.process.folders.settings_files[0])
        return views.files(workspace)

    @server.request("modes/save")
    async def save(workspace: Workspace, params: SaveParams) -> results.ModeView:
        return await write(workspace, as_entry(workspace, params.definition, params.scope), params.scope)

    @server.request("modes/create")
    async def create(workspace: Workspace, params: CreateParams) -> results.ModeView:
        buffers = (server.buffers.modes_file_at(workspace.file_for(scope)) for scope in get_args(Scope))
        unsaved = {section.slug for buffer in buffers if buffer for section in buffer.sections()}
        return await write(workspace, editing.new_mode(workspace, params.name, unsaved), params.scope)

    async def write(workspace: Workspace, entry: Mapping[str, object], scope: Scope) -> results.ModeView:
        await writer.rewrite(editing.saving_of(workspace, entry, scope))
        saved = editing.validated(workspace, entry, scope)
        return views.mode(workspace.state().catalog, workspace.state().catalog.effective(saved))

    @server.request("modes/delete")
    async def delete(workspace: Workspace, params: DeleteParams) -> results.ModesView:
        await writer.rewrite(editing.deletion_of(workspace, params.mode, params.scope, writer.read))
        return views.modes(workspace.state().catalog)

    @server.request("modes/reset")
    async def reset(workspace: Workspace, params: Params) -> results.ResetView:
        backup = await writer.reset(workspace.file_for("global"))
        return {**views.modes(workspace.state().catalog), "backup": backup and uri_of(backup)}


class _Writer:
    """Changes each file where the user's latest text of it is."""

    def __init__(self, server: ModesServer) -> None:
        self._server = server
        self._turn = asyncio.Lock()

    def read(self, path: str) -> str:
        buffer = self._server.buffers.unsaved(path)
        return buffer.text if buffer else saving.read_text(path)

    async def rewrite(self, rewrites: Mapping[str, editing.Rewrite]) -> None:
        on_disk: dict[str, editing.Rewrite] = {}
        in_editor: dict[Buffer, list[types.TextEdit]] = {}
        for path, rewrite in rewrites.items():
            if buffer := self._server.buffers.unsaved(path):
                change = editing.planned(path, buffer.text, rewrite)
                in_editor[buffer] = buffer.text_edits([difference(change.before, change.after or "")])
            else:
                on_disk[path] = rewrite
        if in_editor and not await self._edit_buffers(in_editor):
            message = "The file has unsaved changes, and the editor did not take the edit. Save it first."
            raise Refusal("file-changed", message)
        async with self._in_turn():
            editing.write(on_disk)
        for buffer in self._server.buffers:
            if buffer.holds_modes and any(map(buffer.is_at, on_disk)):
                buffer.is_outdated = True

    async def reset(self, path: str) -> str | None:
        """Empty a file, and return the path of its backup."""
        if buffer := self._server.buffers.unsaved(path):
            backup = editing.back_up(path, buffer.text.encode(errors="replace"))
            await self.rewrite({path: lambda _: editing.emptied(path)})
            return backup
        async with self._in_turn():
            return editing.reset(path)

    @asynccontextmanager
    async def _in_turn(self) -> AsyncIterator[None]:
        """Wait for this client's earlier saves, and then for those of other processes."""
        async with self._turn, locks.exclusively_async(self._server.host.folders.saving_lock):
            yield

    async def _edit_buffers(self, edits: Mapping[Buffer, list[types.TextEdit]]) -> bool:
        """Ask the editor to make the edits, and return whether it did."""
        client = self._server.client
        if not client.applies_edits:
            return False
        if client.takes_versioned_edits:  # so that they cannot land on newer text
            edit = types.WorkspaceEdit(
                document_changes=[buffer.versioned(each) for buffer, each in edits.items()]
            )
        else:
            edit = types.WorkspaceEdit(changes={buffer.uri: each for buffer, each in edits.items()})
        reply = await self._server.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit, "Change modes")
        )
        return reply.applied

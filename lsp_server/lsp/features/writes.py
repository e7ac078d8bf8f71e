"""The requests that change a modes file. One with unsaved changes is changed in the editor, not on disk."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from lsprotocol import types

from lsp_server.diagnostics import rewriting
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features import convert
from lsp_server.lsp.features import params as p
from lsp_server.lsp.features.routes import Request, Routes
from lsp_server.lsp.features.server import ModesServer
from lsp_server.model.modes import Mode, Scope
from lsp_server.model.refusal import Refusal
from lsp_server.syntax.edits import difference
from lsp_server.system import locks, saving
from lsp_server.workspace import editing, views
from lsp_server.workspace.loading import checker
from lsp_server.workspace.views import Json
from lsp_server.workspace.workspace import Workspace

routes = Routes()


@routes.on("modes/save")
async def save(request: Request, params: p.SaveParams) -> Json:
    workspace, definition = request.workspace, params.definition
    if "actionId" in definition:  # a Mode that the client was given, and has changed
        definition = _as_entry(workspace, definition, params.scope)
    await _apply(request, editing.saving_of(workspace, definition, params.scope))
    path, saved = workspace.file_for(params.scope), rewriting.validated(definition, checker())
    return views.mode(
        workspace.catalog, workspace.catalog.effective(saved._replace(source=params.scope, path=path))
    )


@routes.on("modes/delete")
async def delete(request: Request, params: p.DeleteParams) -> Json:
    def read(path: str) -> str:
        buffer = _unsaved(request.editor, path)
        return buffer.text if buffer else saving.read_text(path)

    await _apply(request, editing.deletion_of(request.workspace, params.mode, params.scope, read))
    return {"modes": views.modes(request.workspace.catalog)}


@routes.on("modes/reset")
async def reset(request: Request, params: p.Params) -> Json:
    path = request.workspace.file_for("global")
    if buffer := _unsaved(request.editor, path):
        backup: str | None = editing.back_up(path, buffer.text.encode(errors="replace"))
        await _apply(request, {path: lambda _: editing.emptied(path)})
    else:
        async with _in_turn(request.editor):
            backup = editing.reset(path)
    return {"modes": views.modes(request.workspace.catalog), "backup": backup and views.uri(backup)}


def _as_entry(workspace: Workspace, given: Json, scope: Scope) -> Json:
    """A Mode holds effective values, such as this workspace's auto-run. Only what the client changed is written."""
    catalog, slug = workspace.catalog, str(given.get("slug"))
    own = next((mode for mode in catalog.definitions(slug) if mode.source == scope), None)
    shown = (
        views.mode(catalog, catalog.effective(own)) if own else Mode("", "").definition() | {"groups": None}
    )
    written = rewriting.entries_as_read(saving.read_text(workspace.file_for(scope))) if own else []
    entry: Json = next((dict(each) for each in written if rewriting.slug_of(each) == slug), {})
    for key in Mode("", "").definition():
        if key in given and given[key] != shown.get(key) and (own or key not in ("autoRun", "fullAutoRun")):
            entry[key] = given[key]
            if given[key] is None:
                del entry[key]
    return entry


def _unsaved(editor: Editor, path: str) -> Buffer | None:
    """A buffer that differs from the disk only because the editor has yet to reload it has nothing unsaved."""
    buffer = editor.buffer_at(path)
    if buffer is None or _plain(buffer.text) == _plain(saving.read_text(path)):
        return None
    return None if buffer.is_overtaken else buffer


def _plain(text: str) -> str:
    """Editors hide a byte order mark, and some add a last line break."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n")


async def _apply(request: Request, rewrites: Mapping[str, editing.Rewrite]) -> None:
    editor = request.editor
    unsaved = {path: buffer for path in rewrites if (buffer := _unsaved(editor, path))}
    documents = []
    for path, buffer in unsaved.items():
        change = editing.planned(path, buffer.text, rewrites[path])
        document = types.OptionalVersionedTextDocumentIdentifier(uri=buffer.uri, version=buffer.version)
        documents.append(
            types.TextDocumentEdit(
                document, list(convert.text_edits(buffer, [difference(change.before, change.after or "")]))
            )
        )
    if documents and not (
        editor.can("workspace.applyEdit") and await _edit_buffers(request.server, documents)
    ):
        raise Refusal(
            "file-changed",
            "The file has unsaved changes, and the editor did not take the edit. Save it first.",
        )
    on_disk = {path: rewrite for path, rewrite in rewrites.items() if path not in unsaved}
    async with _in_turn(editor):
        editing.write(on_disk)
    for buffer in editor.buffers.values():
        if buffer.holds_modes and any(map(buffer.is_at, on_disk)):
            buffer.is_overtaken = True


@asynccontextmanager
async def _in_turn(editor: Editor) -> AsyncIterator[None]:
    """Wait for this client's earlier saves, and then for those of other processes."""
    async with editor.saving, locks.exclusively_async(editor.host.folders.saving_lock):
        yield


async def _edit_buffers(server: ModesServer, documents: list[types.TextDocumentEdit]) -> bool:
    edit = types.WorkspaceEdit(document_changes=documents)  # versioned, so it cannot land on newer text
    if not server.editor.can("workspace.workspaceEdit.documentChanges"):
        edits = {
            each.text_document.uri: [one for one in each.edits if isinstance(one, types.TextEdit)]
            for each in documents
        }
        edit = types.WorkspaceEdit(changes=edits)
    reply = await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, "Change modes"))
    return reply.applied

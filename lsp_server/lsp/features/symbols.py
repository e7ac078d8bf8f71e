"""The outline, workspace symbols, folding and code lenses. Each reads a whole file, so it is left to a worker."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from lsprotocol import types

from lsp_server.authoring.outline import Section
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features import commands, convert
from lsp_server.lsp.features.server import ModesServer
from lsp_server.model.words import one_line
from lsp_server.workspace import views

_MODE, _KEY = types.SymbolKind.Class, types.SymbolKind.Property


def register(server: ModesServer, editor: Editor) -> None:
    async def listed(buffer: Buffer, find: Callable[[Buffer], Iterator[object]]) -> list[Any]:
        return await editor.authoring.run(buffer, lambda: list(map(convert.as_json, find(buffer))))

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def outline(params: types.DocumentSymbolParams) -> list[Any] | None:
        buffer = editor.modes_buffer(params.text_document.uri)
        return await listed(buffer, _outline) if buffer else None

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding(params: types.FoldingRangeParams) -> list[Any] | None:
        buffer = editor.modes_buffer(params.text_document.uri)
        return await listed(buffer, _folds) if buffer else None

    @server.feature(types.WORKSPACE_SYMBOL)
    async def search(params: types.WorkspaceSymbolParams) -> list[Any]:
        with server.replying():
            workspaces = editor.folders.workspaces()
            paths = [
                path for each in workspaces for path in (each.file_for("project"), each.file_for("global"))
            ]
        buffers = filter(None, map(editor.read, dict.fromkeys(paths)))
        return [found for each in buffers for found in await listed(each, partial(_matching, params.query))]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def lenses(params: types.CodeLensParams) -> list[Any] | None:
        if (buffer := editor.modes_buffer(params.text_document.uri)) is None:
            return None
        with server.replying():
            workspace = editor.folders.holding(buffer.uri)
            available = [mode for mode in workspace.catalog.all if not mode.unavailable]
        here = set(filter(buffer.is_at, {mode.path for mode in available}))
        in_force = {mode.slug for mode in available if mode.path in here}
        folder = [] if workspace is editor.folders.named(None) else [views.uri(workspace.root)]
        return await listed(buffer, partial(_lenses, in_force, folder))


def _outline(buffer: Buffer) -> Iterator[types.DocumentSymbol]:
    for section in buffer.sections():
        keys = [(one_line(key) or '""', convert.range(buffer, span)) for key, span in section.keys]
        yield types.DocumentSymbol(
            name=_name(section),
            detail=section.slug,
            kind=_MODE,
            range=convert.range(buffer, section.span),
            selection_range=convert.range(buffer, section.slug_span),
            children=[
                types.DocumentSymbol(key, _KEY, range, types.Range(range.start, range.start))
                for key, range in keys
            ],
        )


def _folds(buffer: Buffer) -> Iterator[types.FoldingRange]:
    folds: dict[int, int] = {}
    for section in buffer.sections():
        for lines in map(partial(convert.range, buffer), [section.span, *(span for _, span in section.keys)]):
            folds.setdefault(lines.start.line, lines.end.line)
    return (types.FoldingRange(start, end) for start, end in folds.items() if end > start)


def _matching(query: str, buffer: Buffer) -> Iterator[types.SymbolInformation]:
    for section in buffer.sections():
        if query.casefold() in f"{section.name} {section.slug}".casefold():
            location = convert.location(buffer, section.slug_span)
            yield types.SymbolInformation(location, _name(section), _MODE, container_name=section.slug)


def _lenses(slugs: Collection[str], folder: list[str], buffer: Buffer) -> Iterator[types.CodeLens]:
    for section in buffer.sections():
        if section.slug in slugs:
            arguments = [section.slug, *folder]
            switch = types.Command(title="Switch to this mode", command=commands.SWITCH, arguments=arguments)
            yield types.CodeLens(convert.range(buffer, section.slug_span), switch)


def _name(section: Section) -> str:
    return one_line(section.name or "") or one_line(section.slug or "") or "(no name)"

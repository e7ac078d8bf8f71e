"""The outline, workspace symbols, folding and code lenses. Each reads a whole file, so it is left to a worker."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import TypeVar

from lsprotocol import types

from lsp_server.authoring.outline import Section
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.features import commands
from lsp_server.lsp.server import ModesServer
from lsp_server.model.words import one_line

T = TypeVar("T")

_MODE, _KEY = types.SymbolKind.Class, types.SymbolKind.Property


def register(server: ModesServer) -> None:
    async def listed(buffer: Buffer, find: Callable[[Buffer], Iterator[T]]) -> list[T]:
        return await server.authoring.run(buffer, lambda: list(find(buffer)))

    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def outline(params: types.DocumentSymbolParams) -> types.DocumentSymbolResult:
        if (buffer := server.buffers.modes_file(params.text_document.uri)) is None:
            return None
        if server.client.takes_nested_symbols:
            return await listed(buffer, _outline)
        return await listed(buffer, partial(_matching, ""))

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        buffer = server.buffers.modes_file(params.text_document.uri)
        return await listed(buffer, _folds) if buffer else None

    @server.feature(types.WORKSPACE_SYMBOL)
    async def search(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        workspaces = server.folders.workspaces()
        paths = [path for each in workspaces for path in (each.file_for("project"), each.file_for("global"))]
        buffers = filter(None, map(server.buffers.read, dict.fromkeys(paths)))
        return [found for each in buffers for found in await listed(each, partial(_matching, params.query))]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    async def lenses(params: types.CodeLensParams) -> list[types.CodeLens] | None:
        if (buffer := server.buffers.modes_file(params.text_document.uri)) is None:
            return None
        workspace = server.folders.holding(buffer.uri)
        available = [mode for mode in workspace.state().catalog.all if not mode.unavailable]
        here = set(filter(buffer.is_at, {mode.path for mode in available}))
        in_force = {mode.slug for mode in available if mode.path in here}
        folder = server.folders.as_argument(workspace)
        return await listed(buffer, partial(_lenses, in_force, folder))


def _outline(buffer: Buffer) -> Iterator[types.DocumentSymbol]:
    for section in buffer.sections():
        keys = [(one_line(key) or '""', buffer.range(span)) for key, span in section.keys]
        yield types.DocumentSymbol(
            name=_name(section),
            detail=section.slug,
            kind=_MODE,
            range=buffer.range(section.span),
            selection_range=buffer.range(section.slug_span),
            children=[
                types.DocumentSymbol(key, _KEY, range, types.Range(range.start, range.start))
                for key, range in keys
            ],
        )


def _folds(buffer: Buffer) -> Iterator[types.FoldingRange]:
    folds: dict[int, int] = {}
    for section in buffer.sections():
        for lines in map(buffer.range, [section.span, *(span for _, span in section.keys)]):
            folds.setdefault(lines.start.line, lines.end.line)
    return (types.FoldingRange(start, end) for start, end in folds.items() if end > start)


def _matching(query: str, buffer: Buffer) -> Iterator[types.SymbolInformation]:
    for section in buffer.sections():
        if query.casefold() in f"{section.name} {section.slug}".casefold():
            location = buffer.location(section.slug_span)
            yield types.SymbolInformation(location, _name(section), _MODE, container_name=section.slug)


def _lenses(slugs: Collection[str], folder: list[str], buffer: Buffer) -> Iterator[types.CodeLens]:
    for section in buffer.sections():
        if section.slug in slugs:
            arguments = [section.slug, *folder]
            switch = types.Command(title="Switch to this mode", command=commands.SWITCH, arguments=arguments)
            yield types.CodeLens(buffer.range(section.slug_span), switch)


def _name(section: Section) -> str:
    return one_line(section.name or "") or one_line(section.slug or "") or "(no name)"

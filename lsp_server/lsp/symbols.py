"""The outline, workspace symbols, folding and code lenses."""

from lsprotocol import types

from lsp_server.authoring.outline import Section, sections
from lsp_server.lsp import commands
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.server import ModesServer
from lsp_server.model.words import one_line
from lsp_server.workspace import views

_MODE, _KEY = types.SymbolKind.Class, types.SymbolKind.Property


def register(server: ModesServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    def outline(params: types.DocumentSymbolParams) -> list[types.DocumentSymbol] | None:
        buffer = server.modes_buffer(params.text_document.uri)
        return [_symbol(buffer, section) for section in sections(buffer.text)] if buffer else None

    @server.feature(types.WORKSPACE_SYMBOL)
    def search(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        with server.replying():
            paths = [
                path
                for each in server.folders.workspaces()
                for path in (each.file_for("project"), each.file_for("global"))
            ]
        return [
            types.SymbolInformation(
                types.Location(buffer.uri, buffer.range(each.slug_span)),
                _name(each),
                _MODE,
                container_name=each.slug,
            )
            for buffer in filter(None, map(server.read, dict.fromkeys(paths)))
            for each in sections(buffer.text)
            if params.query.casefold() in f"{each.name} {each.slug}".casefold()
        ]

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    def folding(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        if (buffer := server.modes_buffer(params.text_document.uri)) is None:
            return None
        folds: dict[int, int] = {}
        for section in sections(buffer.text):
            for lines in map(buffer.range, [section.span, *(span for _, span in section.keys)]):
                folds.setdefault(lines.start.line, lines.end.line)
        return [types.FoldingRange(start, end) for start, end in folds.items() if end > start]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def lenses(params: types.CodeLensParams) -> list[types.CodeLens] | None:
        if (buffer := server.modes_buffer(params.text_document.uri)) is None:
            return None
        with server.replying():
            workspace = server.folders.holding(buffer.uri)
            in_force = {
                mode.slug
                for mode in workspace.catalog.all
                if buffer.is_at(mode.path) and not mode.unavailable
            }
        folder = [] if workspace is server.folders.named(None) else [views.uri(workspace.root)]
        return [
            types.CodeLens(
                buffer.range(section.slug_span),
                types.Command(
                    title="Switch to this mode", command=commands.SWITCH, arguments=[section.slug, *folder]
                ),
            )
            for section in sections(buffer.text)
            if section.slug in in_force
        ]


def _name(section: Section) -> str:
    return one_line(section.name or "") or one_line(section.slug or "") or "(no name)"


def _symbol(buffer: Buffer, section: Section) -> types.DocumentSymbol:
    keys = [(one_line(key) or '""', buffer.range(span)) for key, span in section.keys]
    return types.DocumentSymbol(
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

"""Between lsprotocol's types and ours."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import converters, types

from lsp_server.diagnostics.problems import Problem
from lsp_server.lsp import publishing
from lsp_server.lsp.buffers import Buffer
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.tree import Span

CONVERTER = converters.get_converter()


def as_json(value: object) -> Any:
    return CONVERTER.unstructure(value)


def offset(buffer: Buffer, position: types.Position) -> int:
    return buffer.content.offset(position.line, position.character)


def range(buffer: Buffer, span: Span) -> types.Range:
    start, end = map(buffer.content.position, span)
    return types.Range(types.Position(*start), types.Position(*end))


def location(buffer: Buffer, span: Span) -> types.Location:
    return types.Location(buffer.uri, range(buffer, span))


def text_edits(buffer: Buffer, edits: Sequence[Edit]) -> list[types.TextEdit]:
    return [types.TextEdit(range(buffer, span), text) for span, text in edits]


def diagnostic(buffer: Buffer, problem: Problem) -> types.Diagnostic:
    return CONVERTER.structure(publishing.diagnostic(buffer, problem), types.Diagnostic)

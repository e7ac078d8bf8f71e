"""Completion."""

import re
from contextlib import suppress

from lsprotocol import types

from lsp_server.authoring.completion import Suggestion, complete
from lsp_server.authoring.explanations import as_plain_text
from lsp_server.lsp.buffers import Buffer
from lsp_server.lsp.capabilities import ClientSupport
from lsp_server.lsp.server import ModesServer
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.syntax.lines import line_span

_KINDS = {
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "snippet": types.CompletionItemKind.Snippet,
}
_PLACEHOLDER = re.compile(r"\$\{\d:([^}]*)\}")


def register(server: ModesServer) -> None:
    @server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=['"', "["]))
    def completion(params: types.CompletionParams) -> types.CompletionList | None:
        if (buffer := server.buffers.modes_file(params.text_document.uri)) is None:
            return None
        text = buffer.text
        span, suggestions = complete(
            text, buffer.offset(params.position), lambda: _other_modes(server, buffer)
        )
        range, line = buffer.range(span), line_span(text, span.start).of(text)
        quote = '"' if span.of(text).startswith('"') else ""
        items = []
        for order, suggestion in enumerate(suggestions):
            item = _item(suggestion, range, line, server.client)
            item.sort_text, item.filter_text = f"{order:03}", quote + suggestion.label
            items.append(item)
        return types.CompletionList(is_incomplete=False, items=items)


def _other_modes(server: ModesServer, buffer: Buffer) -> list[Mode]:
    with suppress(Refusal):
        catalog = server.folders.holding(buffer.uri).state().catalog
        return [mode for mode in catalog.listed if mode.source not in ("project", buffer.kind)]
    return []


def _item(
    suggestion: Suggestion, range: types.Range, line: str, client: ClientSupport
) -> types.CompletionItem:
    item = types.CompletionItem(suggestion.label, kind=_KINDS[suggestion.kind])
    if client.has_markdown_in_completion:
        item.documentation = types.MarkupContent(types.MarkupKind.Markdown, suggestion.documentation)
    else:
        item.documentation = as_plain_text(suggestion.documentation)
    inserted = suggestion.text
    if suggestion.kind == "snippet" and client.takes_snippets:
        item.insert_text_format = types.InsertTextFormat.Snippet
    elif suggestion.kind == "snippet":
        inserted = _filled_in(inserted, line)
    item.text_edit = types.TextEdit(range, inserted)
    return item


def _filled_in(snippet: str, line: str) -> str:
    """Fill in a snippet's placeholders, and indent its later lines, as an editor would."""
    text = _PLACEHOLDER.sub(lambda found: re.sub(r"\\(.)", r"\1", found[1]), snippet)
    indent = line[: len(line) - len(line.lstrip())]
    return text.replace("\t", "  ").replace("\n", f"\n{indent}")

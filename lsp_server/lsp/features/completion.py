"""Completion."""

import re

from lsprotocol import types

from lsp_server.authoring.completion import Suggestion, complete
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features import convert
from lsp_server.lsp.features.server import ModesServer
from lsp_server.syntax.lines import line_span
from lsp_server.workspace.loading import checker

_KINDS = {
    "key": types.CompletionItemKind.Property,
    "value": types.CompletionItemKind.EnumMember,
    "snippet": types.CompletionItemKind.Snippet,
}
_PLACEHOLDER = re.compile(r"\$\{\d:([^}]*)\}")


def register(server: ModesServer, editor: Editor) -> None:
    @server.feature(types.TEXT_DOCUMENT_COMPLETION)
    def completion(params: types.CompletionParams) -> types.CompletionList | None:
        if (buffer := editor.modes_buffer(params.text_document.uri)) is None:
            return None
        text = buffer.text
        span, suggestions = complete(text, convert.offset(buffer, params.position), checker().schema)
        range, quote = convert.range(buffer, span), '"' if span.of(text).startswith('"') else ""
        line = line_span(text, span.start).of(text)
        takes_snippets = editor.can("textDocument.completion.completionItem.snippetSupport")
        formats = editor.choices("textDocument.completion.completionItem.documentationFormat")

        def documentation(text: str) -> types.MarkupContent | str:
            markdown = types.MarkupKind.Markdown
            return types.MarkupContent(markdown, text) if markdown in formats else text

        def item(order: int, suggestion: Suggestion) -> types.CompletionItem:
            is_snippet, inserted = suggestion.kind == "snippet", suggestion.text
            if is_snippet and not takes_snippets:  # then the editor does not indent the later lines either
                inserted = _PLACEHOLDER.sub(lambda found: re.sub(r"\\(.)", r"\1", found[1]), inserted)
                inserted = inserted.replace("\t", "  ").replace(
                    "\n", "\n" + line[: len(line) - len(line.lstrip())]
                )
            return types.CompletionItem(
                label=suggestion.label,
                kind=_KINDS[suggestion.kind],
                documentation=documentation(suggestion.documentation),
                sort_text=f"{order:03}",
                filter_text=quote + suggestion.label,
                text_edit=types.TextEdit(range, inserted),
                insert_text_format=types.InsertTextFormat.Snippet if is_snippet and takes_snippets else None,
            )

        return types.CompletionList(False, [item(*each) for each in enumerate(suggestions)])

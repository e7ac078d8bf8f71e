"""What the client can do, resolved once."""

from dataclasses import dataclass
from typing import Any

from lsprotocol import types


@dataclass(frozen=True)
class ClientSupport:
    knows_modes: bool = False  # it is a client of ours, and takes our notifications
    lists_problems: bool = False  # it can take a notice back, so it is sent the list of those that stand
    reports_buffers: bool = False  # it says which files have unsaved changes
    shows_prompts: bool = False
    applies_edits: bool = False
    takes_versioned_edits: bool = False
    renames_files: bool = False
    resolves_actions: bool = False
    takes_snippets: bool = False
    has_markdown_in_completion: bool = False
    has_markdown_in_hover: bool = False
    takes_nested_symbols: bool = False
    takes_action_literals: bool = False

    @classmethod
    def of(cls, capabilities: types.ClientCapabilities) -> "ClientSupport":
        def get(path: str) -> Any:
            """Return a capability by its dotted name, or None if it or a part above it is missing."""
            found: object = capabilities
            for name in path.split("."):
                found = found and getattr(found, name)
            return found

        file_operations = get("workspace.workspace_edit.resource_operations") or ()
        completion_formats = get("text_document.completion.completion_item.documentation_format") or ()
        hover_formats = get("text_document.hover.content_format") or ()
        ours = capabilities.experimental.get("modes") if isinstance(capabilities.experimental, dict) else None
        return cls(
            knows_modes=ours not in (None, False),
            lists_problems=isinstance(ours, dict) and ours.get("problems") is True,
            reports_buffers=isinstance(ours, dict) and ours.get("buffers") is True,
            shows_prompts=get("window.show_message") is not None,
            applies_edits=bool(get("workspace.apply_edit")),
            takes_versioned_edits=bool(get("workspace.workspace_edit.document_changes")),
            renames_files=types.ResourceOperationKind.Rename in file_operations,
            resolves_actions=get("text_document.code_action.resolve_support") is not None,
            takes_snippets=bool(get("text_document.completion.completion_item.snippet_support")),
            has_markdown_in_completion=types.MarkupKind.Markdown in completion_formats,
            has_markdown_in_hover=types.MarkupKind.Markdown in hover_formats,
            takes_nested_symbols=bool(
                get("text_document.document_symbol.hierarchical_document_symbol_support")
            ),
            takes_action_literals=bool(get("text_document.code_action.code_action_literal_support")),
        )

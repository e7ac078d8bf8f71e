import re
from collections.abc import Iterator

from lsp_server.diagnostics.document import Document, Entry
from lsp_server.diagnostics.problems import Fix, Problem, fix
from lsp_server.syntax import writing
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.tree import Node, Scalar, Span

# People put a space after the `#` of a comment, and none in "PR #12" or "#3b82f6".
_LOST = re.compile(r" (#[^\s#](?:[^\r\n]*\S)?)")
_PROSE = frozenset({"name", "description", "roleDefinition", "whenToUse", "customInstructions"})


def truncated_text(entry: Entry) -> Iterator[Problem]:
    """Report text without quotes in which ` #` starts a comment."""
    options = [pair for group in entry.groups if group.options for pair in group.options.pairs]
    for pair in [*entry.pairs, *options]:
        if pair.name in _PROSE and pair.value.string and (lost := _lost(entry.document, pair.value)):
            summary = 'From "#" on this is a comment, and no part of the text. To keep it, add quotes'
            yield Problem("truncated-text", lost, summary, "warning", keep_whole(entry.document, pair.value))


def keep_whole(document: Document, node: Node) -> tuple[Fix, ...]:
    if (lost := _lost(document, node)) is None:
        return ()
    kept = (node.string or node.span.of(document.text)) + document.text[node.end : lost.end]
    gap = " " if node.start == node.end else ""
    return fix(
        "Put the whole text in quotes", Edit(Span(node.start, lost.end), gap + writing.scalar(kept.strip()))
    )


def _lost(document: Document, node: Node) -> Span | None:
    found = _LOST.match(document.text, node.end) if isinstance(node, Scalar) and not node.style else None
    return Span(*found.span(1)) if found else None

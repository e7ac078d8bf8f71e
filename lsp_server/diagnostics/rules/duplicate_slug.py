from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import ROO, Problem
from lsp_server.model.words import quoted
from lsp_server.syntax.tree import Span


def duplicate_slug(entry: Entry, first_use: dict[str, Span]) -> Iterator[Problem]:
    """Report a slug that an earlier mode has. `first_use` gathers the slugs of the entries so far."""
    node = entry.node.at("slug")
    if node is None or not node.string:
        return
    span = node.span if entry.node.span.touches(node.start) else entry.node.span  # the entry may be an alias
    if (earlier := first_use.setdefault(node.string, span)) is not span:
        summary = f"The slug {quoted(node.string)} is already used by another mode"
        yield Problem("duplicate-slug", span, summary, related=earlier, refused_by=ROO)

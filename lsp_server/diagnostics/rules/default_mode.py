from lsp_server.diagnostics.document import Document
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.report import DefaultMode
from lsp_server.syntax.tree import Map


def default_mode(
    document: Document, root: Map, *, is_project: bool
) -> tuple[DefaultMode | None, list[Problem]]:
    """Check the form of `defaultMode`. Whether that mode exists depends on other files."""
    pair = root.pair("defaultMode")
    if pair is None:
        return None, []
    if not is_project:
        summary = '"defaultMode" counts only in a project\'s file. Set default_mode in config.toml instead'
        return None, [Problem("unknown-key", pair.key.span, summary, "warning")]
    if slug := pair.value.string:
        return DefaultMode(slug, document.without_quotes(pair.value)), []
    problem = Problem("wrong-type", pair.key.span, '"defaultMode" must be the slug of a mode')
    return DefaultMode(None, pair.key.span), [problem]

from lsp_server.diagnostics.document import Document
from lsp_server.diagnostics.problems import Problem
from lsp_server.syntax.tree import List, Map


def read_only_commands(
    document: Document, root: Map, *, is_project: bool
) -> tuple[tuple[str, ...], list[Problem]]:
    """Check `readOnlyCommands`. It is a grant, so one with a mistake grants nothing."""
    pair = root.pair("readOnlyCommands")
    if pair is None:
        return (), []
    if not is_project:
        summary = '"readOnlyCommands" counts only in a project\'s file. Set read_only_commands in config.toml instead'
        return (), [Problem("unknown-key", pair.key.span, summary, "warning")]
    entries = [" ".join((item.string or "").split()) for item in pair.value.children()]
    if isinstance(pair.value, List) and all(entries):
        return tuple(entries), []
    summary = '"readOnlyCommands" must be a list of the words that commands start with'
    return (), [Problem("wrong-type", pair.key.span, summary, tolerated=True)]

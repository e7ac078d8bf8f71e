from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem
from lsp_server.model.builtins import BUILTINS


def overrides_builtin(entry: Entry) -> Iterator[Problem]:
    node = entry.node.at("slug")
    if node and not entry.node.pair("extends") and (builtin := BUILTINS.get(node.string or "")):
        summary = (
            f"This replaces the built-in {builtin.name} mode whole: none of its tools or text carry over"
        )
        yield Problem("overrides-builtin", node.span, summary, "hint")

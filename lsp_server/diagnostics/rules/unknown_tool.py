from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.model import tools
from lsp_server.syntax.tree import List


def unknown_tool(entry: Entry) -> Iterator[Problem]:
    """Report a name in `enabledTools` that is not a tool."""
    listed = entry.node.at("enabledTools")
    if not isinstance(listed, List):
        return
    for item in listed.items:
        if item.string and tools.canonical(item.string) not in tools.GROUP_OF:
            meant = nearest(item.string, tools.GROUP_OF)
            summary = f"{as_typed(item.string)} is not a tool, so it enables nothing{did_you_mean(meant)}"
            fixes = entry.document.respelling(item, meant)
            yield Problem("unknown-tool", item.span, summary, "warning", fixes)

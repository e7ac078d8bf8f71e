from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem


def deprecated_group(entry: Entry) -> Iterator[Problem]:
    for group in entry.groups:
        if group.name.string == "browser":
            summary = 'Roo Code and Zoo Code ignore "browser". It still counts here and in Kilo Code'
            yield Problem("deprecated-group", group.name.span, summary, "hint")

from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem, fix
from lsp_server.syntax.edits import removal


def deprecated_group(entry: Entry) -> Iterator[Problem]:
    groups = entry.node.at("groups")
    for group in entry.groups:
        if groups and group.name.string == "browser":
            summary = 'Roo Code and Zoo Code ignore "browser". It still counts here and in Kilo Code'
            fixes = fix(
                'Remove "browser"', removal(entry.document.text, groups, group.position), is_safe=False
            )
            yield Problem("deprecated-group", group.name.span, summary, "hint", fixes)

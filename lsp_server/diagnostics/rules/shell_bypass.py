from collections.abc import Iterator

from lsp_server.diagnostics.document import Document, Entry, GroupEntry
from lsp_server.diagnostics.patterns import matches_every_path
from lsp_server.diagnostics.problems import Problem, fix
from lsp_server.syntax import writing
from lsp_server.syntax.edits import Edit, insertion
from lsp_server.syntax.lines import column, line_break

_CONFINE = {"confine": True}


def shell_bypass(entry: Entry) -> Iterator[Problem]:
    """Report a limit on edits beside a shell that may run anything."""
    limits = (pattern for group, _, pattern in entry.patterns if group.name.string == "edit")
    if "edit" not in entry.group_names:
        fault = "A command can change files, though this mode has no edit group"
    elif not all(map(matches_every_path, limits)):
        fault = "A command can change files that fileRegex rules out"
    else:
        return
    for group in entry.groups:
        options = group.options
        if group.name.string == "command" and not (
            options and (options.at("allowedCommands") or options.at("confine"))
        ):
            fixes = fix("Confine its commands", _confining(entry.document, group), is_safe=False)
            summary = f'{fault}. To stop that, add "confine: true"'
            yield Problem("shell-bypass", group.name.span, summary, "hint", fixes)


def _confining(document: Document, group: GroupEntry) -> Edit | None:
    style, options = '"' if document.is_json else "", group.options
    if group.node is group.name:
        return Edit(group.node.span, writing.flow(["command", _CONFINE], style))
    if options is None or options.layout == "alias":
        return None
    if not options.pairs:
        return Edit(options.span, writing.flow(_CONFINE, style))
    start = options.pairs[0].key.start
    if options.layout == "flow":
        return insertion(start, writing.flow(_CONFINE, style)[1:-1].strip() + ", ")
    return insertion(start, "confine: true" + line_break(document.text) + " " * column(document.text, start))

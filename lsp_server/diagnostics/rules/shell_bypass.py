from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.patterns import matches_every_path
from lsp_server.diagnostics.problems import Problem, fix
from lsp_server.syntax.edits import removal
from lsp_server.syntax.tree import Node, Scalar


def shell_bypass(entry: Entry) -> Iterator[Problem]:
    """Report a limit on edits beside a shell that is told to run anything unconfined."""
    limits = (pattern for group, _, pattern in entry.patterns if group.name.string == "edit")
    if "edit" not in entry.group_names and not entry.node.pair("extends"):
        fault = "A command can change files, though this mode has no edit group"
    elif not all(map(matches_every_path, limits)):
        fault = "A command can change files that fileRegex rules out"
    else:
        return
    for group in entry.groups:
        options = group.options
        if group.name.string != "command" or options is None or options.at("allowedCommands"):
            continue
        confine = options.pair("confine")
        if confine and _is_false(confine.value) and not _is_false(options.at("network")):
            edit = removal(entry.document.text, options, options.pairs.index(confine))
            message = f'{fault}. To stop that, remove "confine: false"'
            yield Problem(
                "shell-bypass",
                confine.span,
                message,
                "hint",
                fix("Confine its commands", edit, is_safe=False),
            )


def _is_false(node: Node | None) -> bool:
    return isinstance(node, Scalar) and node.value is False

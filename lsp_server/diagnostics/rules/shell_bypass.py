from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem


def shell_bypass(entry: Entry) -> Iterator[Problem]:
    """A limit on edits means little beside a shell that may run anything."""
    limits = (pattern for group, _, pattern in entry.patterns if group.name.string == "edit")
    if all(pattern.strip("^$") in ("", ".*", ".+") for pattern in limits):
        return
    for group in entry.groups:
        if group.name.string == "command" and not (group.options and group.options.at("allowedCommands")):
            summary = (
                'A command can change files that fileRegex rules out. To limit that, add "allowedCommands"'
            )
            yield Problem("shell-bypass", group.name.span, summary, "hint")

from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem


def ignored_restriction(entry: Entry) -> Iterator[Problem]:
    """Report an option on a group that it does not restrict, and a wildcard in `deniedCommands`."""
    schema = entry.document.schema
    for group in entry.groups:
        if group.options is None:
            continue
        for pair in group.options.pairs:
            home = schema.option_keys.get(pair.name, {}).get("x-group")
            if home not in (None, group.name.string) and group.name.string in schema.groups:
                summary = f'"{pair.name}" restricts only the "{home}" group, and does nothing here'
                yield Problem("ignored-restriction", pair.key.span, summary, "warning")
        if (denied := group.options.at("deniedCommands")) is None:
            continue
        for item in denied.children():
            if item.string and "*" in item.string:
                summary = 'Commands are matched by their first words, so "*" here is only a star, and denies nothing'
                yield Problem("ignored-restriction", item.span, summary, "warning")

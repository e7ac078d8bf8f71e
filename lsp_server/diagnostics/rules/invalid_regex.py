from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.patterns import compile_error, from_globs
from lsp_server.diagnostics.problems import ROO, Problem, fix
from lsp_server.model import limits


def invalid_regex(entry: Entry) -> Iterator[Problem]:
    """Report a `fileRegex` that JavaScript cannot compile."""
    for group, node, pattern in entry.patterns:
        if group.name.string == "browser":
            continue  # no host reads it there
        if len(pattern) > limits.REGEX_LENGTH:
            summary = f"A fileRegex is limited to {limits.REGEX_LENGTH:,} characters"
            yield Problem("too-large", entry.document.headline(node), summary)
        elif error := compile_error(pattern):
            summary, meant = f"This is not a JavaScript regular expression: {error}", from_globs(pattern)
            if meant:
                summary = f"This is a glob, but fileRegex takes a regular expression: did you mean {meant}?"
            fixes = fix(f"Change to {meant}", entry.document.rewrite(node, meant) if meant else None)
            yield Problem("invalid-regex", node.span, summary, fixes=fixes, refused_by=ROO)

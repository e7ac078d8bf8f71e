"""What can be wrong with one entry of a `deny` list, in a modes file or in the settings."""

import re
from collections.abc import Iterator

from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.wildcards import regex_of
from lsp_server.model import limits
from lsp_server.model.words import quoted
from lsp_server.syntax.tree import Span

_EXAMPLES = '".env*", "secrets/" or "/config/*.key"'
# Any other backslash separates folders, as on Windows.
_LIKE_A_REGEX = r"^!?(\^|\\\.)|\$$|(\.[*+]|[)/])\\\.|\\[dsw][+{]|\(.*\|.*\)"


def fault_of(key: str, entry: str) -> str | None:
    if len(entry) > limits.REGEX_LENGTH:
        return f"An entry is limited to {limits.REGEX_LENGTH:,} characters"
    if key == "command":
        if entry.startswith("!") or re.search(r"[ :]\*$", entry):
            return (
                f'{quoted(entry)} would match nothing: write the first words of a command, as in "git push"'
            )
    elif key == "mcp":
        if entry.count("/") > 1 or entry.lstrip("!").startswith(("mcp__", "/")):
            return (
                f'{quoted(entry)} would match nothing: write the server and the tool, as in "github/create_*"'
            )
    elif re.search(r"[\0-\x1f]", entry):
        return f'{quoted(entry)} contains a control character: in double quotes "\\" starts an escape, so write "/"'
    elif re.search(_LIKE_A_REGEX, entry):
        return f"{quoted(entry)} is not a gitignore pattern, such as {_EXAMPLES}: it looks like a regular expression"
    elif re.search(r"(^!?|[/\\])\.\.[/\\]", entry):
        return f'{quoted(entry)} would match nothing: start it with "~/", or write the absolute path'
    elif regex_of(entry) is None:
        return f"{quoted(entry)} is not a gitignore pattern, such as {_EXAMPLES}"
    return None


def ignore_file_problems(text: str) -> Iterator[Problem]:
    """Report each line of a `.rooignore` that does not deny what it seems to."""
    for line in re.finditer(r"[^\s\ufeff](?:[^\r\n]*\S)?", text):
        if not line[0].startswith("#") and (fault := fault_of("read", line[0])):
            yield Problem("invalid-value", Span(*line.span()), fault)

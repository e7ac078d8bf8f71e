"""What can be wrong with one entry of a `deny` list, in a modes file or in the settings."""

import re

from lsp_server.diagnostics.wildcards import regex_of
from lsp_server.model import limits
from lsp_server.model.words import quoted


def fault_of(key: str, entry: str) -> str | None:
    if len(entry) > limits.REGEX_LENGTH:
        return f"An entry is limited to {limits.REGEX_LENGTH:,} characters"
    if key == "command":
        if entry.startswith("!") or re.search(r"[ :]\*$", entry):
            return f'{quoted(entry)} would deny nothing: write the first words of a command, as in "git push"'
    elif key == "mcp":
        if entry.count("/") > 1 or entry.lstrip("!").startswith(("mcp__", "/")):
            return (
                f'{quoted(entry)} would match nothing: write the server and the tool, as in "github/create_*"'
            )
    elif re.search(r"\\[\w.]|^!?\^|\$$|\{.*,.*}|(^|/)\.\./", entry) or regex_of(entry) is None:
        return f'{quoted(entry)} is not a gitignore pattern, such as ".env*", "secrets/" or "/config/*.key"'
    return None

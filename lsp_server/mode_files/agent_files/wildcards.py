"""Other programs' wildcards in our terms. In theirs `*` matches any text, slashes too, and `?` one character.

What allows is never translated into more, and what denies never into less.
"""

import re
from fnmatch import fnmatchcase

from lsp_server.model.deny import EVERY_COMMAND
from lsp_server.model.words import quoted


def as_regex(wildcard: str) -> str:
    """Return a pattern that matches the same texts, once it is anchored."""
    escaped = re.sub(r"[\\^$.|+()\[\]{}]", r"\\\g<0>", wildcard)
    return re.sub(r"\*+", ".*", escaped.replace("?", "."))


def matches(wildcard: str, text: str) -> bool:
    return fnmatchcase(text, wildcard.replace("[", "[[]"))


def allowed_prefix(wildcard: str) -> str | None:
    """Return the first words of a command, if a wildcard allows every command that starts with them."""
    found = re.fullmatch(r"([^*?]*[^*?\s])\s*\*+", wildcard)
    return found and " ".join(found[1].split())


def denied_command(wildcard: str) -> str:
    """Return an entry of `deny.command` that stops all that a wildcard does."""
    start = re.split(r"[*?]", wildcard)[0]
    words = " ".join(start.split())
    # An entry's options match in any place, so a whole one after a wildcard can stay.
    options = re.findall(r"(?<= )--?[a-zA-Z][\w-]*(?= |$)", wildcard[len(start) :])
    if words.startswith("!") or not (words or options):
        return EVERY_COMMAND
    if start == wildcard or start.endswith(" ") or not words:
        return " ".join([words, *options]).strip()
    return f"{words.rstrip(': ')}*"


def loss_in_command(wildcard: str) -> list[str]:
    """Say so if a wildcard's entry covers more than the wildcard does."""
    entry = denied_command(wildcard)
    if wildcard in (entry, f"{entry} *"):
        return []
    outcome = "covers every command" if entry == EVERY_COMMAND else f"becomes {quoted(entry)}"
    return [f"Commands are matched by how they start, so {quoted(wildcard)} {outcome}"]


def denied_files(wildcard: str) -> str | None:
    """Return a gitignore pattern that matches all that a wildcard does, or None if that is unknown."""
    inner = re.sub(r"^(\*+/|\./)+", "", wildcard.replace("$HOME/", "~/"))
    # Unlike theirs, our `*` stops at a slash. So from the first one after any text, all is denied.
    found = re.match(r"(\**)([\w.~@][\w.~@/ -]*)", inner)
    if found is None or "../" in inner or inner[1:2] == ":":
        return None
    pattern = found[1][:1] + found[2].rstrip() + ("*" if found[0].rstrip() != inner else "")
    return f"**/{pattern}" if "/" in pattern and not pattern.startswith("~/") else pattern


def denied_mcp_tools(wildcard: str) -> list[str]:
    """Return entries of `deny.mcp` for a name of the form `server_tool`, in which any `_` may be the joint."""
    start = re.match(r"[\w.-]*", wildcard)
    name = start[0] if start else ""
    ending = "" if name == wildcard else "*"
    entries = [f"{name[:at]}/{name[at + 1 :]}{ending}" for at, char in enumerate(name) if char == "_" and at]
    return [*entries, f"{name}*/*"] if ending else entries

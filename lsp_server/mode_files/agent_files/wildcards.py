"""Other programs' wildcards in our terms. In theirs `*` matches any text, slashes too, and `?` one character.

What allows is never translated into more, and what denies never into less.
"""

import re
from fnmatch import fnmatchcase

from lsp_server.model.deny import EVERY_COMMAND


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
    text = re.sub(r"\*+", "*", " ".join(wildcard.replace("?", "*").split()))
    words = text.removesuffix(" *")
    if not words.strip("* "):
        return EVERY_COMMAND
    if re.fullmatch(r"[\w./~-]+( [\w./~@:=+,-]+)*\*?", words) and not words.endswith(":*"):
        return words  # plain first words, which also match in other spellings
    # It is matched as text. An entry stops what follows it too, and shell syntax can stand anywhere in a command.
    start = "" if re.match(r"\*|[\w./ -]+\*", words) and not re.search(r"""[;&|<>'"$]""", words) else "*"
    return re.sub(r"\*+", "*", f"{start}{words.rstrip('*: ')}*")


def denied_files(wildcard: str) -> str | None:
    """Return a gitignore pattern that matches all that a wildcard does, or None if that is unknown."""
    inner = re.sub(r"^(\*+/|\./)+", "", re.sub(r"\*+", "*", wildcard.replace("$HOME/", "~/")))
    if not re.fullmatch(r"[\w.~@/ *?-]+", inner) or "../" in inner:
        return None
    # Unlike theirs, our `*` stops at a slash. One at the end needs no more, since a denied folder denies all.
    pattern = re.sub(r"(?<=[^/])\*(?!$)", "{*,*/**/*}", inner.strip().replace("?", "*"))
    pattern = re.sub(r"(?<=/)\*(?!$)", "**/*", pattern)
    return f"**/{pattern}" if "/" in pattern and not pattern.startswith(("~/", "/")) else pattern


def denied_mcp_tools(wildcard: str) -> list[str]:
    """Return entries of `deny.mcp` for a name of the form `server_tool`, in which any `_` may be the joint."""
    start = re.match(r"[\w.-]*", wildcard)
    name = start[0] if start else ""
    ending = "" if name == wildcard else "*"
    entries = [f"{name[:at]}/{name[at + 1 :]}{ending}" for at, char in enumerate(name) if char == "_" and at]
    return [*entries, f"{name}*/*"] if ending else entries

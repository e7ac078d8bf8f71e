"""An entry of `deny.read` or `deny.edit` as a regular expression."""

from functools import lru_cache

from lsp_server.model.deny import readings
from lsp_server.model.globs import gitignore_regex


@lru_cache(maxsize=4096)  # each example of a modes file asks again
def regex_of(pattern: str) -> str | None:
    """Return what matches a path in lower case, or a folder with its `/`, but not what is inside that folder.

    Returns None for a comment, and for a pattern that can match nothing.
    """
    if pattern.startswith("#"):
        return None
    lowered = (each.lower().replace("[:upper:]", "[:lower:]") for each in readings(pattern))
    return "|".join(dict.fromkeys(filter(None, map(gitignore_regex, lowered)))) or None

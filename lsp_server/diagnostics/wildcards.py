"""A gitignore pattern as a regular expression."""

import re
from functools import lru_cache

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


@lru_cache(maxsize=4096)  # each example of a modes file asks again
def regex_of(pattern: str) -> str | None:
    """Return what matches a path in lower case, or a folder with its `/`, but not what is inside that folder.

    Returns None for a comment, and for a pattern that Git would ignore.
    """
    rooted = re.sub(r"^(!?)\./", r"\1/", pattern.lower())
    try:
        regex, _ = GitIgnoreSpecPattern.pattern_to_regex(rooted)
        if not isinstance(regex, str):
            return None
        regex = regex.replace("(?P<ps_d>/)", "/$")
        if regex.endswith("/"):  # `a/**` is all that is inside `a`
            regex += "."
        re.compile(regex)
    except (ValueError, re.error):
        return None
    return regex

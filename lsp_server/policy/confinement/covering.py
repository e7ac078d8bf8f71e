"""Telling whether a `fileRegex` matches every path in a folder, whatever the names in it are."""

import re

ANY_REST = "\0"  # stands for all that may follow a folder's path. No name can hold it

_TOKEN = re.compile(r"\.[*+]|\[(?:\\.|[^\]\\])*\]|\\.|\(\?<?[=!]|.", re.DOTALL)
_NEVER = "[]"  # in JavaScript


def covering(pattern: str) -> str:
    """Return a pattern that matches `FOLDER/` and `ANY_REST` only if `pattern` matches all that is in FOLDER.

    Only `.*` and `.+` may take in the rest. Whatever could peek at it never matches, so the answer errs towards no.
    """
    return _TOKEN.sub(lambda token: _blind_to_the_rest(token[0]), pattern)


def _blind_to_the_rest(token: str) -> str:
    if token.startswith("(?"):  # a lookahead or a lookbehind
        return _NEVER + token
    if token in (".", r"\D", r"\S", r"\W") or (token.startswith("[") and token.endswith("]")):
        return rf"(?:(?!\0){token})"
    is_unusual_escape = token[0] == "\\" and token[-1].isalnum() and token[-1] not in "dsw"
    return _NEVER if is_unusual_escape or ANY_REST in token else token

"""Telling a change to the prose of a skill or a command from one to what it grants."""

import re
from collections.abc import Sequence

_KEY = r"(?:allowed[-_]?tools|hooks|mcp[-_]?servers|permission[\w-]*|tools)[\"']?\s*:"
_RUNS_A_COMMAND = r"!`|!\{|```!"  # when the text is loaded
_FRONT_MATTER = r"(?s)\ufeff?\s*---.*?\n---"


def stays_as_it_is(before: str, texts: Sequence[str]) -> bool:
    """Whether a file grants the same after an edit. `texts` are its old and new text, or its patch."""
    granting = (
        found[0] if (found := re.match(_FRONT_MATTER, before)) and re.search(f"(?i){_KEY}", found[0]) else ""
    )
    for text in texts:
        if granting and text.startswith(granting):
            text = text.removeprefix(granting)
        elif granting and (re.match(_FRONT_MATTER, text) or _quotes(text, granting)):
            return False
        if re.search(rf"(?im)(?:^|\\n|[/'\"{{,])[ \t+]*[\"']?{_KEY}", text):
            return False
        if any(
            re.search(_RUNS_A_COMMAND, line) and line.lstrip("+ ") not in before for line in text.splitlines()
        ):
            return False
    return True


def _quotes(text: str, front_matter: str) -> bool:
    """Whether a line of an edit could find its place in the front matter. In a patch it starts with a mark."""
    lines = (line.lstrip("+-").strip() or line.strip() for line in text.splitlines())
    return any(line and line in front_matter for line in lines)


def grants_nothing(before: str) -> bool:
    found = re.match(_FRONT_MATTER, before)
    return not (found and re.search(f"(?i){_KEY}", found[0]))

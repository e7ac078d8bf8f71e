"""The files that a patch in OpenAI's format touches."""

import re

_HEADER = r"(?m)^[^\S\n]*\*\*\* *(?:(?:Add|Update|Delete) File|Move to):(.*)$"


def patched_paths(patch: str) -> tuple[str, ...]:
    """A context line that looks like a header counts too: a path too many is the safe mistake."""
    return tuple(dict.fromkeys(path.strip() for path in re.findall(_HEADER, patch)))

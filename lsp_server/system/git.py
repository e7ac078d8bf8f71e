"""The one way to run Git."""

import os
from collections.abc import Mapping
from contextlib import suppress

from lsp_server.model.refusal import Refusal

# A repository's configuration can name hooks and a file monitor, and an agent may have edited those.
_OPTIONS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false", "--no-optional-locks")
_QUERY_SECONDS = 5


def run(
    folder: str,
    *arguments: str,
    input: bytes = b"",
    variables: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> bytes:
    """Return Git's output, or raise ProgramFailed."""
    from lsp_server.system.programs import output_of  # slow to import, and few hook calls need Git

    variables = {"GIT_TERMINAL_PROMPT": "0", **(variables or {})}
    return output_of(
        ["git", "-C", folder, *_OPTIONS, *arguments], input=input, variables=variables, seconds=seconds
    )


def query(folder: str, *arguments: str, input: str = "") -> str | None:
    """Ask what a decision needs to know. Return None if Git fails, or is slow."""
    with suppress(Refusal):
        return os.fsdecode(run(folder, *arguments, input=os.fsencode(input), seconds=_QUERY_SECONDS))
    return None


def paths(folder: str, *arguments: str, input: str = "") -> list[str]:
    """Return the paths that a query lists, or none if it fails."""
    return (query(folder, *arguments, "-z", input=input) or "").split("\0")[:-1]

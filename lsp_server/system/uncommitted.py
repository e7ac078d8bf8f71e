"""Asking Git which of a few files have changes that it could throw away."""

import os
from collections.abc import Iterable

from lsp_server.policy.shell import GitState
from lsp_server.system.paths import with_slashes
from lsp_server.system.repository import output_of

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
_STATES: dict[str, GitState] = {"??": "untracked", "!!": "ignored"}


def among(paths: Iterable[str], folder: str) -> dict[str, GitState]:
    """Those of `paths` that have uncommitted changes, in the repository that holds `folder`."""
    top = _repository_of(folder)
    if top is None:
        return {}
    forms = {form for path in paths for form in (path, os.path.realpath(path))}
    inside = sorted(path for path in forms if _repository_of(os.path.dirname(path)) == top)
    if not inside:
        return {}
    listing = output_of(top, *_STATUS, "--", *inside)
    if listing is None:  # any of them may have changes
        return {with_slashes(path): "changed" for path in inside if os.path.lexists(path)}
    return {
        with_slashes(os.path.join(top, line[3:])): _STATES.get(line[:2], "changed")
        for line in listing.split("\0")
        if line
    }


def _repository_of(folder: str) -> str | None:
    folder = os.path.normpath(folder)
    while not os.path.lexists(os.path.join(folder, ".git")):
        if (parent := os.path.dirname(folder)) == folder:
            return None
        folder = parent
    return folder

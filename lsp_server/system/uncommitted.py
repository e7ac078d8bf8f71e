"""Asking Git which of a few files have changes that it could throw away."""

import os
from collections.abc import Iterable

from lsp_server.policy.shell import GitState
from lsp_server.system.paths import with_slashes

_SECONDS = 5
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
    listing = _status(top, inside)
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


def _status(top: str, paths: list[str]) -> str | None:
    import subprocess  # slow to import, and few hook calls need it

    from lsp_server.system.programs import runnable

    # A repository's own configuration could name a file monitor, which Git would run.
    git = ["git", "-C", top, "-c", "core.fsmonitor=false", "--no-optional-locks", "--literal-pathspecs"]
    status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored"]
    try:
        command = runnable([*git, *status, "--", *paths])
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return None
    return os.fsdecode(result.stdout)

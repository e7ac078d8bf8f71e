"""The workspace that a folder belongs to."""

import os
import re

from lsp_server.model.modes import PROJECT_FILES
from lsp_server.system.paths import native

_SUBMODULE = re.compile(r"gitdir:.*[/\\]modules[/\\](?!.*[/\\]worktrees[/\\][^/\\]*$)")


def find_root(folder: str) -> str:
    """Return the nearest folder upward with a project modes file or a repository; failing that, `folder`."""
    start = current = os.path.realpath(native(folder))
    while not _is_root(current):
        above = os.path.dirname(current)
        if above == current:
            return start
        current = above
    return current


def _is_root(folder: str) -> bool:
    if any(os.path.lexists(os.path.join(folder, name)) for name in PROJECT_FILES):
        return True
    git = os.path.join(folder, ".git")
    if not os.path.isfile(git):
        return os.path.isdir(git)
    try:
        with open(git, encoding="utf-8", errors="replace") as link:
            return not _SUBMODULE.match(link.readline(8192).strip())
    except OSError:
        return True

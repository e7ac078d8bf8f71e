"""Keeping the files of a run's worktree that its branch does not hold, such as results that Git ignores."""

import os
from collections.abc import Collection, Iterator

from lsp_server.changes.contents import parents
from lsp_server.model.refusal import Refusal

# A tool makes these folders again: those with such a name, and those that hold such a file.
_CACHE_NAMES = ("node_modules", "__pycache__")
_CACHE_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")


def move(worktree: str, committed: Collection[str], target: str) -> None:
    """Move each file that is neither committed nor in a cache to the same path under `target`."""
    try:
        for path in list(_find(worktree, committed)):
            destination = os.path.join(target, path)
            os.makedirs(os.path.dirname(destination), exist_ok=True)
            os.replace(os.path.join(worktree, path), destination)
    except OSError as error:
        message = (
            f"The worktree stays, because its ignored files could not all be moved to {target}: {error}."
        )
        raise Refusal("write-failed", message) from error


def _find(worktree: str, committed: Collection[str]) -> Iterator[str]:
    tracked_folders = {"", *(f"{parent}/" for path in committed for parent in parents(path))}
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        for entry in list(os.scandir(os.path.join(worktree, folder))):
            path = folder + entry.name
            if entry.name == ".git":  # a repository moves whole, but a checkout's pointer to ours is no work
                if entry.is_dir() or folder not in tracked_folders:
                    yield path
            elif entry.is_dir(follow_symlinks=False):
                if f"{path}/" in tracked_folders or not _is_cache(entry):
                    waiting.append(f"{path}/")
            elif path not in committed:
                yield path


def _is_cache(folder: os.DirEntry[str]) -> bool:
    markers = (os.path.join(folder.path, name) for name in _CACHE_MARKERS)
    return folder.name in _CACHE_NAMES or any(map(os.path.isfile, markers))

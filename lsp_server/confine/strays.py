"""The new files that a confined command has made outside its limit. Those that Git does not ignore are moved aside."""

import os
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress

from lsp_server.policy.confinement import scratch
from lsp_server.system import git, working_tree
from lsp_server.system.folders import Folders
from lsp_server.system.paths import below, temporary_folder

_MARK = (
    "user.agent-modes.made"  # an extended attribute: our state folder is read-only in some agents' sandboxes
)
_REFRESH_SECONDS = 1


class IgnoredFiles:
    """Which existing files Git ignores. Without a repository, the usual names of tools' files stand in."""

    def __init__(self, home: str) -> None:
        self._home = home
        self._listed: dict[str, tuple[float, set[str]]] = {}

    def has(self, path: str) -> bool:
        top = working_tree.top_of(os.path.dirname(path.rstrip("/")), self._home)
        if top is None:
            return is_by_a_tool(path)
        names = (below(path, top) or "").split("/")
        wanted = {"/".join(names), *("/".join([*names[:depth], ""]) for depth in range(1, len(names)))}
        at, listed = self._listed.get(top, (-_REFRESH_SECONDS, set()))
        if listed.isdisjoint(wanted) and time.monotonic() - at > _REFRESH_SECONDS:
            listed = set(
                git.paths(top, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
            )
            self._listed[top] = time.monotonic(), listed
        return not listed.isdisjoint(wanted)


class Strays:
    def __init__(self, folders: Folders, on_added: Callable[[str], None] = lambda path: None) -> None:
        self._folders, self._on_added = folders, on_added
        self._paths: dict[str, None] = {}  # a folder's ends in `/`, and comes before its contents
        self.moved: list[str] = []
        self.kept_in = ""
        self.origins: dict[str, str] = {}  # of those that were the project's files under another name
        self.put_back: list[str] = []

    def __contains__(self, path: str) -> bool:
        return path in self._paths

    def add(self, path: str) -> None:
        if path not in self._paths:
            self._paths[path] = None
            self._on_added(path)

    def discard(self, path: str) -> None:
        self._paths.pop(path, None)

    def was_made(self, path: str) -> bool:
        """Whether this command or an earlier one has made a file or a folder."""
        with suppress(OSError):
            return f"{path}/" in self or bool(os.getxattr(path, _MARK, follow_symlinks=False))
        return False

    def sweep(self) -> None:
        """Move aside the files that Git does not ignore, and mark the others for later commands."""
        left = [path for path in self._paths if os.path.lexists(path.rstrip("/"))]
        ignored = _ignored_among(left, self._folders.home)
        for path in left:
            if path in self.origins and path not in ignored and not os.path.lexists(self.origins[path]):
                with suppress(OSError):
                    os.rename(path, self.origins[path])
                    self.put_back.append(path)
        for path in reversed(left):
            with suppress(OSError):  # a folder that is not empty stays
                if path in ignored:
                    os.setxattr(path, _MARK, b"1", follow_symlinks=False)
                elif path.endswith("/"):
                    os.rmdir(path)
                else:
                    self._move_aside(path)
        self._paths = {path: None for path in left if os.path.lexists(path.rstrip("/"))}

    def _move_aside(self, path: str) -> None:
        import shutil  # these are slow to import, and seldom needed
        import tempfile

        if not self.kept_in:
            with suppress(OSError):
                os.makedirs(self._folders.set_aside, mode=0o700, exist_ok=True)
            parent = (
                self._folders.set_aside if os.access(self._folders.set_aside, os.W_OK) else temporary_folder()
            )
            self.kept_in = tempfile.mkdtemp(prefix="agent-modes-", dir=parent)
        top = working_tree.top_of(os.path.dirname(path), self._folders.home) or "/"
        target = os.path.join(self.kept_in, below(path, top) or "")
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if os.path.isfile(path) or os.path.islink(path):
            shutil.move(path, target)
            self.moved.insert(0, path)
        else:  # a FIFO holds nothing
            os.remove(path)


def is_by_a_tool(path: str) -> bool:
    *folders, name = path.split("/")
    return scratch.is_cache_file(name) or any(
        scratch.is_built(each) or scratch.is_installed(each) for each in folders
    )


def _ignored_among(paths: Iterable[str], home: str) -> set[str]:
    """Return those of some new files that Git ignores. The topmost new folder tells which checkout they are in."""
    top_of: dict[str, str | None] = {}
    by_top: dict[str | None, list[str]] = {}
    for path in paths:
        parent = os.path.dirname(path.rstrip("/"))
        if parent not in top_of:
            top_of[parent] = working_tree.top_of(parent, home)
        top_of[path.rstrip("/")] = top_of[parent]
        by_top.setdefault(top_of[parent], []).append(path)
    return {each for top, inside in by_top.items() for each in _ignored_in(top, inside)}


def _ignored_in(top: str | None, paths: Collection[str]) -> Iterable[str]:
    if top is None:
        return filter(is_by_a_tool, paths)
    names = {f"./{below(path.rstrip('/'), top)}": path for path in paths}
    return (names[name] for name in working_tree.ignored_among(top, names))

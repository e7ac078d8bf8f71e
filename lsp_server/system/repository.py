"""Asking Git what a decision needs to know of a repository."""

import os
from collections.abc import Iterable

from lsp_server.policy.calls import Branch, GitState
from lsp_server.system import git
from lsp_server.system.checkouts import upward
from lsp_server.system.paths import with_slashes

_STATUS = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
_STATES: dict[str, GitState] = {" ": "changed", "?": "untracked", "!": "ignored"}
_BRANCH_FORMAT = "%(HEAD)%00%(refname:lstrip=2)%00%(push:remotename)%00%(push:lstrip=2)"


def branches(start: str, folder: str) -> list[Branch]:
    """Return the local branches of the repository that holds `folder`, as seen from `start`."""
    place = os.path.join(start, os.path.expanduser(folder))
    found = []
    listing = git.query(place, "for-each-ref", f"--format={_BRANCH_FORMAT}", "refs/heads") or ""
    for line in listing.splitlines():
        mark, name, remote, pushed_to = line.split("\0")
        found.append(Branch(name, mark == "*", remote, pushed_to.removeprefix(f"{remote}/") or name))
    return found


def tracked(folder: str) -> list[str]:
    """Return the files below a folder that Git tracks, as seen from there."""
    return git.paths(folder, "ls-files")


def uncommitted(paths: Iterable[str], folder: str) -> dict[str, GitState]:
    """Return those of `paths` that have uncommitted changes, in the repository that holds `folder`."""
    top = _repository_of(folder)
    if top is None:
        return {}
    forms = {form for path in paths for form in (path, os.path.realpath(path))}
    inside = sorted(path for path in forms if _repository_of(os.path.dirname(path)) == top)
    if not inside:
        return {}
    found = _status(top, "--ignored", "--", *inside)
    if found is None:  # any of them may have changes
        return {with_slashes(path): "changed" for path in inside if os.path.lexists(path)}
    return found


def all_uncommitted(folder: str) -> dict[str, GitState]:
    """Return the files that have uncommitted changes, and are not ignored, in the repository of a folder."""
    top = _repository_of(folder)
    return (_status(top) if top else None) or {}


def _status(top: str, *arguments: str) -> dict[str, GitState] | None:
    listing = git.query(top, "--literal-pathspecs", *_STATUS, *arguments)
    if listing is None:
        return None
    lines = listing.split("\0")[:-1]
    return {with_slashes(os.path.join(top, line[3:])): _STATES.get(line[0], "staged") for line in lines}


def _repository_of(folder: str) -> str | None:
    folders = upward(os.path.normpath(folder))
    return next((each for each in folders if os.path.lexists(os.path.join(each, ".git"))), None)

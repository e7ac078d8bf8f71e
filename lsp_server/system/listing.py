"""Listing a project's files, as Git sees them."""

import tempfile
from collections.abc import Collection, Sequence
from typing import NamedTuple

from lsp_server.policy.tree import above
from lsp_server.system import git
from lsp_server.system.programs import ProgramFailed

MAX_FILES = 20_000

_SECONDS = 2


class Listing(NamedTuple):
    paths: list[str]
    is_partial: bool


def project_files(root: str, pathspecs: Sequence[str] = ()) -> Listing:
    """List the files that Git does not ignore. Raises ProgramFailed without Git."""
    if listing := _ask_git(root, pathspecs):
        return listing
    # There is no repository. An empty one elsewhere lets Git read the ignore files all the same.
    with tempfile.TemporaryDirectory() as empty:
        git.run(empty, "init", "--quiet", "--bare")
        listing = _ask_git(root, pathspecs, f"--git-dir={empty}", f"--work-tree={root}")
    return listing or Listing([], is_partial=True)


def ignored_whole(root: str, folders: Collection[str]) -> set[str]:
    """Return those of a checkout's folders in which Git tracks nothing and would ignore a new file."""
    if not folders:
        return set()
    samples = "".join(f"{folder}/_\0" for folder in folders)
    ignored = git.paths(root, "check-ignore", "--no-index", "--stdin", input=samples)
    if not ignored:
        return set()
    tracked = git.query(root, "ls-files", "--cached", "--ignored", "--exclude-standard", "-z")
    if tracked is None:
        return set()
    return {path.removesuffix("/_") for path in ignored} - above(
        f"{root}/{path}" for path in tracked.split("\0")
    )


def _ask_git(root: str, pathspecs: Sequence[str], *options: str) -> Listing | None:
    """Return what Git lists in time, or None if it lists nothing."""
    arguments = (*options, "ls-files", "-zco", "--exclude-standard", "--", *pathspecs)
    try:
        output, is_whole = git.run(root, *arguments, seconds=_SECONDS), True
    except ProgramFailed as failure:
        if not failure.output:
            return None
        output, is_whole = failure.output, False
    *paths, rest = output.decode(errors="replace").split("\0", MAX_FILES)
    return Listing(sorted(paths), is_partial=bool(rest) or not is_whole)

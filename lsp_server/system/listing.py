"""Listing a project's files, as Git sees them."""

import tempfile
from collections.abc import Sequence
from typing import NamedTuple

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

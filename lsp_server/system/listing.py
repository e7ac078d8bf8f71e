"""Listing a project's files, as Git sees them."""

import os
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from threading import Timer
from typing import NamedTuple

from lsp_server.policy.confinement.tree import above
from lsp_server.system.programs import runnable

MAX_FILES = 20_000

_SECONDS = 2
_BYTES_FOR_A_PATH = 200


class Listing(NamedTuple):
    paths: list[str]
    is_partial: bool


def project_files(root: str, pathspecs: Sequence[str] = ()) -> Listing:
    """List the files that Git does not ignore. Raises OSError without Git."""
    if listing := _ask_git(root, pathspecs):
        return listing
    # There is no repository. An empty one elsewhere lets Git read the ignore files all the same.
    with tempfile.TemporaryDirectory() as empty:
        subprocess.run(
            runnable(["git", "init", "--quiet", "--bare", empty]), capture_output=True, check=False
        )
        return _ask_git(root, pathspecs, f"--git-dir={empty}", f"--work-tree={root}") or Listing(
            [], is_partial=True
        )


def ignored_whole(root: str, folders: Collection[str]) -> set[str]:
    """Return those of a checkout's folders in which Git tracks nothing and would ignore a new file."""
    if not folders:
        return set()
    samples = "".join(f"{folder}/_\0" for folder in folders)
    ignored = {
        path.removesuffix("/_")
        for path in _paths_from_git(root, "check-ignore", "--no-index", "--stdin", input=samples)
    }
    if not ignored:
        return set()
    tracked = (
        f"{root}/{path}"
        for path in _paths_from_git(root, "ls-files", "--cached", "--ignored", "--exclude-standard")
    )
    return ignored - above(tracked)


def _paths_from_git(root: str, *arguments: str, input: str = "") -> list[str]:
    try:
        git = subprocess.run(
            git_command(root, *arguments, "-z"), input=os.fsencode(input), capture_output=True, check=False
        )
    except OSError:
        return []
    return os.fsdecode(git.stdout).split("\0")[:-1]


def git_command(root: str, *arguments: str) -> list[str]:
    # A repository's own configuration could name a file monitor, which Git would run.
    return runnable(["git", "-C", root, "-c", "core.fsmonitor=false", *arguments])


def _ask_git(root: str, pathspecs: Sequence[str], *options: str) -> Listing | None:
    """Return what Git lists in time, or None if it refuses."""
    command = git_command(root, *options, "ls-files", "-zco", "--exclude-standard", "--", *pathspecs)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet) as git:
        assert git.stdout
        deadline = Timer(_SECONDS, git.kill)
        deadline.start()
        *paths, _ = git.stdout.read(MAX_FILES * _BYTES_FOR_A_PATH).decode(errors="replace").split("\0")
        git.stdout.close()
        code = git.wait()
        deadline.cancel()
    if code > 0 and not paths:
        return None
    was_cut_short = code < 0
    return Listing(sorted(paths[:MAX_FILES]), is_partial=was_cut_short or len(paths) > MAX_FILES)

"""Asking Git what a decision needs to know of a repository."""

import os

from lsp_server.policy.shell import Branch

_SECONDS = 5
_BRANCH_FORMAT = "%(HEAD)%00%(refname:lstrip=2)%00%(push:remotename)%00%(push:lstrip=2)"


def branches(start: str, folder: str) -> list[Branch]:
    """Return the local branches of the repository that holds `folder`, as seen from `start`."""
    place = os.path.join(start, os.path.expanduser(folder))
    found = []
    for line in (
        output_of(place, "for-each-ref", f"--format={_BRANCH_FORMAT}", "refs/heads") or ""
    ).splitlines():
        mark, name, remote, pushed_to = line.split("\0")
        found.append(Branch(name, mark == "*", remote, pushed_to.removeprefix(f"{remote}/") or name))
    return found


def tracked(folder: str) -> list[str]:
    """Return the files below a folder that Git tracks, as seen from there."""
    return (output_of(folder, "ls-files", "-z") or "").split("\0")[:-1]


def output_of(folder: str, *arguments: str) -> str | None:
    """Run a Git command that only reads. Returns None if it fails."""
    import subprocess  # slow to import, and few hook calls need it

    from lsp_server.system.programs import runnable

    # A repository's own configuration could name a file monitor, which Git would run.
    git = ["git", "-C", folder, "-c", "core.fsmonitor=false", "--no-optional-locks", "--literal-pathspecs"]
    try:
        command = runnable([*git, *arguments])
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS, check=True
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return os.fsdecode(result.stdout)

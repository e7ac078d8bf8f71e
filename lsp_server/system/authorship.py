"""Telling whether Git gave a file its present content, or a person did. In any doubt it was Git."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from lsp_server.model.refusal import Refusal
from lsp_server.system import checkouts, git

_SECONDS = 5
_REFLOG_BYTES = 200_000  # of its end, which are looked at
_REFLOG_LINE = re.compile(r"(?m)^([0-9a-f]{40,}) ([0-9a-f]{40,}) [^\t\n]* (\d+) [-+]\d+\t?(.*)$")


class _Move(NamedTuple):
    """One step of HEAD, with the file's blob before and after it."""

    before: str | None
    after: str | None
    at: int
    is_commit: bool


def reflog_size(path: str) -> int:
    """Return how much Git has logged so far, in the checkout that holds a file."""
    with suppress(OSError):
        return os.path.getsize(_reflog(path) or "")
    return 0


def is_by_git(path: str, earlier_reflog_size: int) -> bool:
    """Whether Git has written or removed a file since the reflog had some size."""
    path = os.path.realpath(path)
    reflog = _reflog(path)
    if reflog is None:
        return False
    try:
        moves = _moves(path, reflog, earlier_reflog_size)
        modified = os.stat(path).st_mtime_ns if os.path.exists(path) else None
        if moves and moves[0].before != moves[-1].after:
            if not all(move.is_commit for move in moves):
                return True
            if moves[-1].at >= (modified or 0) // 10**9:
                return False  # it was saved, and then committed
        # The index has the time of each file that Git writes. An untracked one that is gone may have been cleaned.
        return _time_in_index(path) == modified
    except (OSError, ValueError, Refusal):
        return True


def _reflog(path: str) -> str | None:
    """Return the place of HEAD's log in the nearest repository, which may be a submodule."""
    for folder in checkouts.upward(os.path.dirname(os.path.realpath(path))):
        own = checkouts.git_folder(folder)
        if own and os.path.exists(os.path.join(own, "HEAD")):
            return os.path.join(own, "logs", "HEAD")
    return None


def _moves(path: str, reflog: str, start: int) -> list[_Move]:
    """Return the steps of HEAD that have changed a file."""
    lines: list[tuple[str, ...]] = []
    with suppress(FileNotFoundError), open(reflog, "rb") as file:
        file.seek(max(start, os.path.getsize(reflog) - _REFLOG_BYTES))
        lines = _REFLOG_LINE.findall(file.read().decode(errors="replace"))
    if not lines:
        return []
    commits = list({commit for line in lines for commit in line[:2]})
    questions = "".join(f"{commit}:./{os.path.basename(path)}\n" for commit in commits)
    answers = _git(path, "cat-file", "--batch-check=%(objectname)", input=questions).splitlines()
    blobs = {
        commit: blob for commit, blob in zip(commits, answers, strict=True) if not blob.endswith("missing")
    }
    moves = (
        _Move(
            blobs.get(old),
            blobs.get(new),
            int(at),
            re.match(r"commit(:| \((amend|initial)\))", why) is not None,
        )
        for old, new, at, why in lines
    )
    return [move for move in moves if move.before != move.after]


def _time_in_index(path: str) -> int | None:
    """Return when a file was modified, as the index has it. None if it is not tracked."""
    entry = _git(path, "--literal-pathspecs", "ls-files", "--debug", "--", os.path.basename(path))
    if not entry:
        return None
    seconds, nanoseconds = entry.partition("mtime:")[2].partition("\n")[0].split(":")
    return int(seconds) * 10**9 + int(nanoseconds)


def _git(path: str, *arguments: str, input: str = "") -> str:
    return os.fsdecode(git.run(os.path.dirname(path), *arguments, input=os.fsencode(input), seconds=_SECONDS))

"""Telling whether Git gave a file its present content, or a person did. In any doubt it was Git."""

import os
import re
import time
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from lsp_server.model.refusal import Refusal
from lsp_server.system import checkouts, git

_QUERY_SECONDS = 5
_SAME_COMMAND_SECONDS = 2  # within which two writes are taken for one command's
_REFLOG_BYTES = 200_000  # of its end, which are looked at
_REFLOG_LINE = re.compile(r"(?m)^([0-9a-f]{40,}) ([0-9a-f]{40,}) [^\t\n]* (\d+) [-+]\d+\t?(.*)$")
OWN_COMMIT = re.compile(r"commit(:| \((amend|initial)\))")


class Mark(NamedTuple):
    """A moment in a checkout's history. The reflog's own times are only to the second."""

    at: float = 0
    reflog_size: int = 0


class _Move(NamedTuple):
    """One step of HEAD, with the file's blob before and after it."""

    before: str | None
    after: str | None
    at: int
    is_commit: bool


def mark_for(path: str) -> Mark:
    """Return the present moment, in the checkout that holds a file."""
    with suppress(OSError):
        if folder := _git_folder(path):
            return Mark(time.time(), os.path.getsize(os.path.join(folder, "logs", "HEAD")))
    return Mark(time.time())


def is_by_git(path: str, since: Mark) -> bool:
    """Whether Git has written or removed a file since some moment."""
    folder = _git_folder(path)
    if folder is None:
        return False
    try:
        return _Traces(os.path.realpath(path), folder, since).point_to_git()
    except (OSError, ValueError, Refusal):
        return True


class _Traces:
    """What Git's commands leave behind them."""

    def __init__(self, path: str, git_folder: str, since: Mark) -> None:
        self._path, self._git_folder, self._since = path, git_folder, since
        self._name = f"./{os.path.basename(path)}"

    def point_to_git(self) -> bool:
        if not os.path.exists(self._path):
            return self._time_in_index() is None  # or else Git still expects it
        moves = self._moves()
        if moves and moves[0].before == moves[-1].after:
            moves = []
        if (
            any(not move.is_commit for move in moves)
            or self._was_stashed()
            or self._is_written_with("ORIG_HEAD")
        ):
            return True
        if moves and moves[-1].at >= int(self._modified):  # it was committed, and perhaps saved before that
            is_at_once = moves[-1].at - self._modified < _SAME_COMMAND_SECONDS
            return is_at_once and self._is_earlier_version(moves[-1].after)
        if self._time_in_index() == os.stat(self._path).st_mtime_ns:
            return True
        # `restore --source` and `stash pop` rewrite the index, but do not record the file in it.
        return self._is_written_with("index") and self._is_known_to_git()

    @cached_property
    def _modified(self) -> float:
        return os.path.getmtime(self._path)

    def _is_written_with(self, name: str) -> bool:
        """Whether one of Git's own files was written together with the file. A merge writes ORIG_HEAD."""
        with suppress(FileNotFoundError):
            written = os.path.getmtime(os.path.join(self._git_folder, name))
            is_in_order = written >= self._modified or name == "ORIG_HEAD"
            return (
                written > self._since.at
                and is_in_order
                and abs(written - self._modified) < _SAME_COMMAND_SECONDS
            )
        return False

    def _moves(self) -> list[_Move]:
        """Return the steps of HEAD that have changed the file."""
        lines: list[tuple[str, ...]] = []
        with (
            suppress(FileNotFoundError),
            open(os.path.join(self._git_folder, "logs", "HEAD"), "rb") as reflog,
        ):
            reflog.seek(max(self._since.reflog_size, os.fstat(reflog.fileno()).st_size - _REFLOG_BYTES))
            lines = _REFLOG_LINE.findall(reflog.read().decode(errors="replace"))
        blobs = self._blobs({commit for line in lines for commit in line[:2]})
        moves = (
            _Move(blobs[old], blobs[new], int(at), bool(OWN_COMMIT.match(why))) for old, new, at, why in lines
        )
        return [move for move in moves if move.before != move.after]

    def _was_stashed(self) -> bool:
        with suppress(FileNotFoundError):
            if os.path.getmtime(os.path.join(self._git_folder, "logs", "refs", "stash")) > self._since.at:
                return len(set(self._blobs({"refs/stash", "refs/stash^"}).values())) > 1
        return False

    def _blobs(self, commits: set[str]) -> dict[str, str | None]:
        """Return the file's blob in each commit."""
        if not commits:
            return {}
        questions = "".join(f"{commit}:{self._name}\n" for commit in commits)
        answers = self._ask("cat-file", "--batch-check=%(objectname)", input=questions).splitlines()
        blobs = (None if answer.endswith("missing") else answer for answer in answers)
        return dict(zip(commits, blobs, strict=True))

    def _is_earlier_version(self, blob: str | None) -> bool:
        """Whether an older commit has had a blob too, as with a revert or a squash."""
        commits = self._ask(
            "log", "--all", "-2", "--format=%H", "-s", f"--find-object={blob}", "--", self._name
        )
        return len(commits.split()) > 1

    def _is_known_to_git(self) -> bool:
        blob = self._ask("hash-object", "--no-filters", "--", self._name)
        return "missing" not in self._ask("cat-file", "--batch-check", input=blob)

    def _time_in_index(self) -> int | None:
        """Return when the file was modified, as the index has it. None if it is not tracked."""
        entry = self._ask("ls-files", "--debug", "--", self._name)
        if not entry:
            return None
        seconds, nanoseconds = entry.partition("mtime:")[2].partition("\n")[0].split(":")
        return int(seconds) * 10**9 + int(nanoseconds)

    def _ask(self, *arguments: str, input: str = "") -> str:
        folder, arguments = os.path.dirname(self._path), ("--literal-pathspecs", *arguments)
        return os.fsdecode(git.run(folder, *arguments, input=os.fsencode(input), seconds=_QUERY_SECONDS))


def _git_folder(path: str) -> str | None:
    """Return the Git folder of the nearest checkout, which may be a submodule."""
    for folder in checkouts.upward(os.path.dirname(os.path.realpath(path))):
        own = checkouts.git_folder(folder)
        if own and os.path.exists(os.path.join(own, "HEAD")):
            return own
    return None

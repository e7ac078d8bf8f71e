"""Asking Git about a checkout's files and commits. Nothing is written, and none of its filters is run."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from lsp_server.model.changes import Version
from lsp_server.system import checkouts, git
from lsp_server.system.authorship import OWN_COMMIT

_MERGE_MARKS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
_KINDS = {
    "100644": Version("file", "", 0o644),
    "100755": Version("file", "", 0o755),
    "120000": Version("link"),
}
_PATHS_NAMED = 100  # on a command line. For more, the whole commit is listed
_MOVES_READ = 200
_SECONDS = 5


class Head(NamedTuple):
    commit: str  # empty before the first
    is_merging: bool  # or rebasing: Git has stopped halfway

    @classmethod
    def of(cls, top: str) -> "Head":
        commit = git.query(top, "rev-parse", "--quiet", "--verify", "HEAD") or ""
        folder = checkouts.git_folder(top) or top
        return cls(commit.strip(), any(os.path.exists(os.path.join(folder, name)) for name in _MERGE_MARKS))

    @classmethod
    def parse(cls, text: str) -> "Head":
        return cls(text.removesuffix("*"), text.endswith("*"))

    def __str__(self) -> str:
        return f"{self.commit}*" if self.is_merging else self.commit


class Stash(NamedTuple):
    id: str
    at: int


def top_of(folder: str, home: str) -> str | None:
    """Return the nearest checkout or submodule that holds a folder. One of dotfiles at home does not count."""
    below_home = takewhile(lambda each: each != home, checkouts.upward(os.path.normpath(folder)))
    return next(filter(_is_top, below_home), None)


def with_submodules(top: str) -> Iterator[str]:
    yield top
    with suppress(OSError), open(os.path.join(top, ".gitmodules"), "rb") as file:
        for path in re.findall(r"(?m)^\s*path = (.+?)\s*$", os.fsdecode(file.read())):
            inner = os.path.realpath(os.path.join(top, path))
            if inner.startswith(top + os.sep) and _is_top(inner):
                yield from with_submodules(inner)


def files(top: str) -> list[str]:
    """Return the tracked files, and the others that Git does not ignore. Raises ProgramFailed."""
    listing = git.run(top, "ls-files", "-zco", "--exclude-standard", seconds=_SECONDS)
    return os.fsdecode(listing).split("\0")[:-1]


def ignored_among(top: str, paths: Collection[str]) -> set[str]:
    return set(git.paths(top, "check-ignore", "--stdin", input="".join(f"{path}\0" for path in paths)))


def committed(top: str, commit: str, paths: Collection[str] | None = None) -> dict[str, Version]:
    """Return the files that a commit holds: all of them, or at least those among `paths`."""
    named = [path for path in paths or () if not os.path.isabs(path)]
    if not commit or (paths is not None and not named):
        return {}
    if len(named) > _PATHS_NAMED:
        named = []
    listing = git.query(top, "--literal-pathspecs", "ls-tree", "-rz", commit, "--", *named) or ""
    found = {}
    for entry in listing.split("\0")[:-1]:
        about, _, path = entry.partition("\t")
        mode, _, digest = about.split()
        if kind := _KINDS.get(mode):
            found[path] = Version(kind.kind, digest, kind.permissions)
    return found


def has_only_committed_since(top: str, commit: str) -> bool:
    """Whether HEAD has come from a commit by new commits alone, which rewrite no file."""
    log = git.query(top, "reflog", "--no-show-signature", "--format=%H %gs", f"-{_MOVES_READ}", "HEAD") or ""
    moves = [line.partition(" ") for line in log.splitlines()]
    later = [why for _, _, why in takewhile(lambda move: move[0] != commit, moves)]
    return bool(later) and all(map(OWN_COMMIT.match, later))


def blobs(top: str, digests: Collection[str]) -> Iterator[bytes]:
    """Yield the bytes of those blobs that Git has. A partial clone does not fetch the others."""
    questions = "".join(f"{digest}\n" for digest in digests).encode()
    offline = {"GIT_NO_LAZY_FETCH": "1"}
    answers, at = git.run(top, "cat-file", "--batch", input=questions, variables=offline, seconds=_SECONDS), 0
    while at < len(answers):
        start = answers.index(b"\n", at) + 1
        size = answers[at:start].split()[-1]
        at = start
        if size.isdigit():
            yield answers[start : start + int(size)]
            at += int(size) + 1


def stashes(folder: str) -> list[Stash]:
    """Return the stashes, the latest first."""
    lines = (git.query(folder, "stash", "list", "--no-show-signature", "--format=%H %ct") or "").splitlines()
    return [Stash(id, int(at)) for id, at in map(str.split, lines)]


def stashed_files(top: str, id: str) -> list[str]:
    return git.paths(top, "stash", "show", "--name-only", "--no-renames", "--include-untracked", id)


def _is_top(folder: str) -> bool:
    own = checkouts.git_folder(folder)
    return own is not None and os.path.exists(os.path.join(own, "HEAD"))

"""Asking Git what a revision holds, and what has changed since. Nothing in the repository is written."""

import os
from typing import NamedTuple

from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.system import git

_DIFF = ("diff", "--name-status", "--no-renames", "--ignore-submodules=none", "-z")
_IGNORING_TIMES = ("-c", "diff.autoRefreshIndex=true")  # a file that was only touched has not changed


class Revision(NamedTuple):
    """A commit of one checkout. Paths start at the checkout's top, and use `/`."""

    top: str
    commit: str

    @classmethod
    def named(cls, name: str, folder: str) -> "Revision":
        """Find a revision of the checkout that holds `folder`."""
        top = os.fsdecode(git.run(folder, "rev-parse", "--show-toplevel")).rstrip("\r\n")
        try:
            commit = git.run(top, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}")
        except Refusal:
            message = f"Git knows no commit {quoted(name)} here. A shallow clone may have to fetch it first."
            raise Refusal("run-failed", message) from None
        return cls(os.path.realpath(top), commit.decode().strip())

    def content(self, path: str) -> bytes | None:
        """Return a file as it was, through any symlink, or None if there was none."""
        request = os.fsencode(f"{self.commit}:{path}\n")
        answer = git.run(self.top, "cat-file", "--batch", "--follow-symlinks", input=request)
        header, _, body = answer.partition(b"\n")
        if header.endswith(b" missing"):
            return None
        if header.split()[1] != b"blob":
            raise Refusal(
                "file-broken", f"In that commit, {quoted(path)} leads to no file of the repository."
            )
        return body.removesuffix(b"\n")

    @property
    def has_later_commits(self) -> bool:
        """Whether it holds commits that the checkout's HEAD does not."""
        return bool(git.run(self.top, "rev-list", "--ignore-missing", "-1", self.commit, "^HEAD", "--"))

    def changes(self) -> dict[str, str]:
        """Return each path that differs now, staged or not, with Git's letter for how: D for deleted."""
        found: dict[str, str] = {}
        for against in (["--cached"], []):
            listing = git.run(self.top, *_IGNORING_TIMES, *_DIFF, *against, self.commit, "--")
            fields = os.fsdecode(listing).split("\0")
            found |= zip(fields[1::2], fields[::2], strict=False)
        untracked = os.fsdecode(git.run(self.top, "ls-files", "--others", "--exclude-standard", "-z"))
        return found | {path.rstrip("/"): "A" for path in untracked.split("\0") if path}

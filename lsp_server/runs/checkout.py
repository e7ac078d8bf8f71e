"""Git, for a run's worktree."""

import asyncio
import os
import re
import shutil
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server.model.refusal import Refusal
from lsp_server.system import git

_NOT_SPARSE = ("-c", "core.sparseCheckout=false")
_IDENTITY = {
    f"GIT_{role}_{key}": "agent-modes" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
}
_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv")
_GITLINK = "160000"
_DIRTY_SUBMODULE = re.compile(r"^1 .. S(?!\.\.\.)", re.MULTILINE)


class Checkout(NamedTuple):
    folder: str
    git_folder: str | None = None

    async def output(
        self, *arguments: str, input: bytes = b"", variables: Mapping[str, str] | None = None
    ) -> bytes:
        place = (f"--git-dir={self.git_folder}", f"--work-tree={self.folder}") if self.git_folder else ()
        return await asyncio.to_thread(
            git.run, self.folder, *place, *arguments, input=input, variables=variables
        )

    async def ask(self, *arguments: str, variables: Mapping[str, str] | None = None) -> str:
        return os.fsdecode(await self.output(*arguments, variables=variables)).rstrip("\r\n")

    async def snapshot(self) -> str:
        """Return the tree of all files that are not ignored, made without touching the index."""
        index = await self.ask("rev-parse", "--path-format=absolute", "--git-path", "index")
        with tempfile.TemporaryDirectory() as scratch:
            variables = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            if os.path.exists(index):
                shutil.copy2(index, variables["GIT_INDEX_FILE"])
            if self.git_folder:  # in a run's worktree, an edit to any file is work
                await self._assume_nothing(variables)
                await self.ask(*_NOT_SPARSE, "add", "--all", variables=variables)
            else:
                await self.ask("add", "--all", variables=variables)
            return await self.ask("write-tree", variables=variables)

    async def _assume_nothing(self, variables: Mapping[str, str]) -> None:
        """Clear the marks that hide a file's edits: those of `core.ignoreStat`, and of a sparse checkout."""
        listing = await self.ask(*_NOT_SPARSE, "ls-files", "-v", "-z", variables=variables)
        marks = {entry[2:]: entry[0] for entry in listing.split("\0") if entry}
        assumed = [path for path, mark in marks.items() if mark.islower()]
        skipped = [path for path, mark in marks.items() if mark in "Ss" and self._has(path)]
        for option, paths in (("--no-assume-unchanged", assumed), ("--no-skip-worktree", skipped)):
            if paths:
                names = os.fsencode("\0".join(paths))
                command = (*_NOT_SPARSE, "update-index", option, "-z", "--stdin")
                await self.output(*command, input=names, variables=variables)

    def _has(self, path: str) -> bool:
        return os.path.lexists(os.path.join(self.folder, path))

    async def commit(self, tree: str, parents: list[str], message: str) -> str:
        """Return a commit of `tree`, unless its one parent already is one."""
        if len(parents) == 1 and tree == await self.ask("rev-parse", f"{parents[0]}^{{tree}}"):
            return parents[0]
        arguments = (
            "commit-tree",
            tree,
            *(word for parent in parents for word in ("-p", parent)),
            "-m",
            message,
        )
        try:
            return await self.ask(*arguments)
        except Refusal:  # the user has not told Git who they are
            return await self.ask(*arguments, variables=_IDENTITY)

    async def save(self, branch: str, tree: str, message: str) -> str:
        """Put `tree` on `branch`, after any commits that the agent made, on that branch or off it."""
        reference = f"refs/heads/{branch}"
        tips = [
            await self.ask("for-each-ref", "--format=%(objectname)", reference),
            await self.ask("rev-parse", "HEAD"),
        ]
        commit = await self.commit(tree, list(dict.fromkeys(filter(None, tips))), message)
        await self.ask("update-ref", reference, commit)
        await self.ask("symbolic-ref", "HEAD", reference)
        with suppress(Refusal):  # an agent that was killed may have left the index locked
            await self.ask("read-tree", commit)
        return commit

    async def patch(self, before: str, after: str) -> bytes:
        return await self.output(*_DIFF, "--patch", "--binary", before, after)

    async def changes(self, before: str, after: str) -> dict[str, str]:
        """Return each path that differs, with Git's letter for how: A for added, D for deleted."""
        fields = (await self.ask(*_DIFF, "--name-status", "-z", before, after)).split("\0")
        return dict(zip(fields[1::2], fields[::2], strict=False))

    async def written_since(self, tip: str, *known: str) -> list[str]:
        """Return each path that some commit up to `tip` adds or changes. `known` names the commits to leave out."""
        commits = await self.output("rev-list", "--ignore-missing", tip, "--not", *known, "--")
        options = ("--stdin", "--root", "-c", "--no-commit-id", "--diff-filter=d", "--name-only", "-z")
        names = os.fsdecode(await self.output(*_DIFF, *options, input=commits))
        return sorted(set(names.split("\0")) - {""})

    async def stored_whole(self) -> set[str]:
        """Return the tracked files, except those of which a clean filter may hide a part, as of a notebook."""
        listing = await self.ask("ls-files", "--recurse-submodules", "-z")
        query = ("check-attr", "--stdin", "-z", "filter")
        fields = os.fsdecode(await self.output(*query, input=os.fsencode(listing))).split("\0")
        filters = zip(fields[::3], fields[2::3], strict=False)
        return {path for path, name in filters if name in ("unspecified", "unset", "lfs")}

    async def renames(self, before: str, after: str) -> dict[str, str]:
        """Return the new path of each file that was moved, by its old one."""
        options = ("--find-renames", "--no-rename-empty", "--diff-filter=R", "--name-status", "-z")
        fields = (await self.ask("diff-tree", "-r", *options, before, after)).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    async def export(self, tree: str, paths: Sequence[str], folder: str) -> None:
        """Write some of a tree's files under `folder` as a checkout would, with its filters and line ends."""
        with tempfile.TemporaryDirectory() as scratch:
            variables = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
            await self.ask("read-tree", "--no-sparse-checkout", tree, variables=variables)
            arguments = ("checkout-index", f"--prefix={folder}/", "-z", "--stdin")
            await self.output(*arguments, input=os.fsencode("\0".join(paths)), variables=variables)

    async def has_nested_work(self, before: str, after: str) -> bool:
        """Whether there is work in a repository inside this one. Git records only a pointer to such a one."""
        changes = (await self.ask(*_DIFF, before, after)).splitlines()
        if any(line.split()[1] == _GITLINK for line in changes):
            return True
        status = await self.ask("status", "--porcelain=v2", "--ignore-submodules=none")
        if _DIRTY_SUBMODULE.search(status):
            return True
        entries = (await self.ask("ls-tree", "-r", "-z", after)).split("\0")
        submodules = [entry.partition("\t")[2] for entry in entries if entry.startswith(_GITLINK)]
        return any(map(self._has_stray_files, submodules))

    def _has_stray_files(self, submodule: str) -> bool:
        """Whether files stand in a submodule that was never checked out, where Git does not look."""
        folder = os.path.join(self.folder, submodule)
        return os.path.isdir(folder) and bool(os.listdir(folder)) and not self._has(f"{submodule}/.git")

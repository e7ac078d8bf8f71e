"""Working out what the user's files should become, from their real bytes. Nothing of theirs is changed here.

Git's view of a file would not do: it leaves out what a clean filter hides, and trusts `--assume-unchanged`.
"""

import asyncio
import os
import stat
from collections.abc import Mapping
from pathlib import Path

from lsp_server.changes.contents import FOLDER, NOTHING, content_at
from lsp_server.changes.journal import JournalStep
from lsp_server.changes.staging import Conflict, Staging, copy, merged
from lsp_server.model.words import quoted
from lsp_server.runs.checkout import Checkout

_READ_BITS = stat.S_IRUSR | stat.S_IRGRP | stat.S_IROTH
_EXECUTE_BITS = stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH


class Merge(Staging):
    """One three-way merge. Each side is a folder that holds only the files concerned."""

    def __init__(self, user: Checkout, copies: str, scratch: str) -> None:
        super().__init__(user.folder, copies, os.path.join(scratch, "result"))
        self.user = user
        self.base = os.path.join(scratch, "base")
        self.theirs = os.path.join(scratch, "theirs")

    async def steps(self, base_tree: str, their_tree: str) -> list[JournalStep]:
        """Return the steps that bring in the changes between two trees, in order. May raise Conflict."""
        changes = await self.user.changes(base_tree, their_tree)
        await self.user.export(base_tree, [path for path in changes if changes[path] != "A"], self.base)
        await self.user.export(their_tree, [path for path in changes if changes[path] != "D"], self.theirs)
        origins = {new: old for old, new in (await self.user.renames(base_tree, their_tree)).items()}
        moved = await self._moved_by_user(base_tree, changes)

        removals, writes = [], []
        for path, how in changes.items():
            if how == "D":
                removals.append(self._removal(path, is_renamed=path in origins.values()))
            elif how == "A":
                writes.append(await self._addition(path, origins.get(path)))
            else:
                writes.append(await self._update(path, moved.get(path, path)))
            await asyncio.sleep(0)
        return self.with_folders(
            [step for step in removals if step.before != step.after],
            [step for step in writes if step.before != step.after],
        )

    async def _moved_by_user(self, base_tree: str, changes: Mapping[str, str]) -> dict[str, str]:
        """Return where the user has moved files that the run has edited."""
        edited = [path for path, how in changes.items() if how == "M"]
        missing = [path for path in edited if not os.path.lexists(os.path.join(self.user.folder, path))]
        if not missing:
            return {}
        renames = await self.user.renames(base_tree, await self.user.snapshot())
        return {path: renames[path] for path in missing if path in renames and renames[path] not in changes}

    def _removal(self, path: str, *, is_renamed: bool) -> JournalStep:
        mine = self.read(path)
        if mine.kind == "file":
            _match_line_ends(Path(self.copies, path), Path(self.base, path))
        if mine != NOTHING and not is_renamed and not mine.is_like(content_at(self.base, path)):
            raise Conflict(f"The run deletes {quoted(path)}, which you have changed.")
        return JournalStep(path, mine, NOTHING)

    async def _addition(self, path: str, origin: str | None) -> JournalStep:
        """`origin` is the file that the run has renamed to `path`, whose edits come along."""
        if origin and self.read(origin) != NOTHING:
            await self._merge(mine=origin, base=origin, theirs=path, result=path)
        else:
            copy(Path(self.theirs, path), Path(self.results, path))
        mine, result = self.read(path), content_at(self.results, path)
        if mine in (NOTHING, FOLDER):
            return JournalStep(path, NOTHING, result)
        if not mine.is_like(result):
            raise Conflict(f"{quoted(path)} is in the way.")
        return JournalStep(path, mine, mine)

    async def _update(self, path: str, users_path: str) -> JournalStep:
        mine = self.read(users_path)
        if mine in (NOTHING, FOLDER):
            raise Conflict(f"The run changes {quoted(path)}, which your files do not have.")
        await self._merge(mine=users_path, base=path, theirs=path, result=users_path)
        return JournalStep(users_path, mine, content_at(self.results, users_path))

    async def _merge(self, *, mine: str, base: str, theirs: str, result: str) -> None:
        my_file, base_file = Path(self.copies, mine), Path(self.base, base)
        their_file, result_file = Path(self.theirs, theirs), Path(self.results, result)
        if not all(map(_is_plain_file, (my_file, base_file, their_file))):
            ours = content_at(self.copies, mine)
            if not (
                ours.is_like(content_at(self.base, base)) or ours.is_like(content_at(self.theirs, theirs))
            ):
                raise Conflict(f"You and the run have both changed {quoted(mine)}.")
            copy(their_file, result_file)
            return
        _match_line_ends(my_file, base_file, their_file)
        sides = (file.read_bytes() for file in (my_file, base_file, their_file))
        content = await asyncio.to_thread(merged, *sides)
        if content is None:
            raise Conflict(f"You and the run have both changed {quoted(mine)}.")
        self.write(result, content, _merged_permissions(my_file, base_file, their_file), like=mine)


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _match_line_ends(mine: Path, base: Path, *others: Path) -> None:
    """If the user's file ends its lines otherwise than Git checks it out, give the other sides its ends."""
    if not _is_plain_file(base):
        return
    wanted, found = _line_end(mine.read_bytes()), _line_end(base.read_bytes())
    if wanted and found and wanted != found:
        for file in (base, *others):
            file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", wanted))


def _line_end(content: bytes) -> bytes | None:
    """Return how every line ends. None if the file is binary, has no lines, or mixes both kinds."""
    if b"\0" in content or b"\n" not in content:
        return None
    if b"\r\n" not in content:
        return b"\n"
    return b"\r\n" if content.count(b"\r\n") == content.count(b"\n") else None


def _merged_permissions(my_file: Path, base_file: Path, their_file: Path) -> int:
    """The user's, unless the run has changed the one thing that Git records: whether it can be run."""
    mine, base, theirs = (stat.S_IMODE(file.stat().st_mode) for file in (my_file, base_file, their_file))
    if base & stat.S_IXUSR == theirs & stat.S_IXUSR:
        return mine
    if theirs & stat.S_IXUSR:
        return mine | (mine & _READ_BITS) >> 2  # for whoever may read it
    return mine & ~_EXECUTE_BITS

"""Bringing a run's changes into the user's files: all of them, or none."""

import os
from collections.abc import Mapping
from contextlib import suppress

from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.runs.git import Checkout


async def merge_into(user: Checkout, base: str, theirs: str) -> None:
    ours = await user.snapshot()
    try:
        merged = await user.merged(base, ours, theirs)
    except Refusal as refusal:
        found = str(refusal).partition("CONFLICT")[2]
        raise _conflict(f"CONFLICT{found}") if found else refusal from None
    changes = await user.changes(ours, merged)
    if obstacle := _in_the_way(user.folder, changes):
        raise _conflict(f"{quoted(obstacle)} is in the way.")
    try:
        if changes:
            await user.output("apply", "--whitespace=nowarn", input=await user.patch(ours, merged))
    except Refusal:  # Git removes files before it writes them, so a failure halfway must be undone
        await _restore(user, ours, changes)
        raise


def _conflict(details: str) -> Refusal:
    return Refusal("run-conflict", f"Nothing was applied, because it conflicts with your files. {details}")


def _in_the_way(folder: str, changes: Mapping[str, str]) -> str | None:
    """An ignored file, or a folder, can stand where a new file must go. No merge sees those."""
    for path in (path for path, how in changes.items() if how == "A"):
        if os.path.lexists(os.path.join(folder, path)):
            return path
        while path := os.path.dirname(path):
            full = os.path.join(folder, path)
            is_folder = os.path.isdir(full) and not os.path.islink(full)
            if os.path.lexists(full) and not is_folder and changes.get(path) != "D":
                return path
    return None


async def _restore(user: Checkout, tree: str, changes: Mapping[str, str]) -> None:
    for path, how in changes.items():
        with suppress(OSError, Refusal):
            if how == "A":
                os.remove(os.path.join(user.folder, path))
            else:
                await user.ask("--literal-pathspecs", "restore", f"--source={tree}", "--worktree", "--", path)

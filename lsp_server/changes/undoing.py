"""Taking an agent's changes back, and reversing that. Either changes all of its files, or none."""

import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from lsp_server import store
from lsp_server.changes import applying, selecting
from lsp_server.changes.journal import Journal
from lsp_server.changes.listing import ChangedFile, labels
from lsp_server.changes.planning import Plan
from lsp_server.changes.selecting import Selection, Wanted
from lsp_server.changes.staging import Conflict
from lsp_server.conversations import news
from lsp_server.model.changes import Change
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import counted
from lsp_server.store.scans import ScannedFile
from lsp_server.system import disk
from lsp_server.workspace.workspace import Workspace


class Undone(NamedTuple):
    files: list[ChangedFile]  # what the undo itself has done to each, or would do
    selection: Selection
    message: str


async def undo(workspace: Workspace, wanted: Wanted, *, is_dry_run: bool = False) -> Undone:
    try:
        async with applying.alone(workspace.process):
            selection = selecting.select(workspace, wanted)
            files = await _carry_out(workspace, selection, is_redo=wanted.is_redo, is_dry_run=is_dry_run)
    except Conflict as conflict:
        raise Refusal("undo-conflict", f"Nothing was changed. {conflict}") from None
    except OSError as error:
        raise Refusal("write-failed", f"Nothing was changed: {error}.") from error
    return Undone(files, selection, _message(workspace, wanted, selection, len(files), is_dry_run=is_dry_run))


async def _carry_out(
    workspace: Workspace, selection: Selection, *, is_redo: bool, is_dry_run: bool
) -> list[ChangedFile]:
    id = os.urandom(8).hex()
    folder = os.path.join(workspace.process.folders.undoing, id)
    with ExitStack() as cleanup:
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        plan = Plan(workspace.process, selection.files, folder)
        steps = await plan.steps()
        if not (steps or is_redo):
            why = "They may be on another branch, or in a stash. For another turn's, use --turn."
            raise Refusal("nothing-to-undo", f"The files no longer hold those changes. {why}")
        applying.require_saved(workspace.process, plan.top, steps)
        made = plan.as_changes(id)
        if not is_dry_run:
            journal = Journal(
                plan.top, plan.copies, steps, undo=selection.files[0].last.made_by or id, is_redo=is_redo
            )
            cleanup.pop_all()  # after a failure, the copies stay until they are pruned
            await applying.commit(
                workspace, journal, plan.results, partial(_complete, workspace, journal, selection, made)
            )
            shutil.rmtree(folder, ignore_errors=True)
    return [ChangedFile([each]) for each in made if each.before != each.after]


def _complete(workspace: Workspace, journal: Journal, selection: Selection, made: Sequence[Change]) -> None:
    """Tell the store, and the agents."""
    database, taken = workspace.database, [step for file in selection.files for step in file.steps]
    if journal.is_redo:
        store.changes.forget_undo(database, journal.undo or "")
    else:
        store.changes.mark_undone(database, taken, journal.undo or "")
    for change in made:
        if not journal.is_redo:
            store.changes.add(database, change)
        store.scans.put_file(database, change.top, change.path, ScannedFile(change.after, disk.UNSETTLED))
    _announce(workspace, selection, "brought back" if journal.is_redo else "undone")


def _announce(workspace: Workspace, selection: Selection, done: str) -> None:
    files, owner = selecting.named(selection.files), selection.files[0].last.owner
    text = f"The user has {done} your changes to {files}. Read a file again before you edit it."
    for agent in {owner, *(file.last.agent for file in selection.files)}:
        news.tell(workspace, agent, text)
    text = f"The user has {done} the changes of {labels(workspace, [owner])[owner]} to {files}."
    workspace.state().log(DEFAULT_SESSION, "undo", agent=owner, text=text)


def _message(
    workspace: Workspace, wanted: Wanted, selection: Selection, count: int, *, is_dry_run: bool
) -> str:
    owner = selection.files[0].last.owner
    what = f"the changes of {labels(workspace, [owner])[owner]} to {counted(count, 'file')}"
    if is_dry_run:
        start = f"This would {'bring back' if wanted.is_redo else 'undo'} {what}."
    else:
        start = (
            f"Brought back {what}."
            if wanted.is_redo
            else f"Undid {what}. `agent-modes undo --redo` reverses that."
        )
    return " ".join([start, *selection.about_left()])

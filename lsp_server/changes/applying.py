"""Changing many of the user's files: all of them, or none. A run's apply and an undo both come here.

The steps are written to a journal before the first is made. They are complete once the store says so.
Until then a failure, a signal, or the next process after a crash rolls them back.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing

from lsp_server import store
from lsp_server.changes import contents
from lsp_server.changes.journal import Journal, JournalStep
from lsp_server.changes.staging import Conflict
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import abridged, quoted, series
from lsp_server.system import locks, signals
from lsp_server.workspace.process import Process
from lsp_server.workspace.workspace import Workspace

_NAMED_AT_MOST = 10


@asynccontextmanager
async def alone(process: Process) -> AsyncIterator[None]:
    """Take the one turn at changing files. Read them only once it has begun."""
    async with locks.exclusively_async(process.folders.applying_lock):
        _settle_journal(process)
        yield


def require_saved(process: Process, top: str, steps: Sequence[JournalStep]) -> None:
    """Raise a conflict if an editor has unsaved changes to one of the files."""
    unsaved = process.editors.unsaved_among(os.path.join(top, step.path) for step in steps)
    if unsaved:
        names = [quoted(os.path.relpath(path, top)) for path in unsaved]
        raise Conflict(f"An editor has unsaved changes to {_named(names)}. Save or drop those first.")


async def commit(
    workspace: Workspace, journal: Journal, results: str, complete: Callable[[], object]
) -> None:
    """Make the steps, from the files in `results`. Then `complete` tells the store, in one transaction."""
    process, path = workspace.process, workspace.process.folders.applying_journal
    made: list[JournalStep] = []
    with signals.deferred() as caught:
        journal.save(path)
        try:
            for step in journal.steps:
                if caught:
                    raise Refusal("run-failed", "It was interrupted.")
                process.editors.note_save(os.path.join(journal.top, step.path))  # so that no agent is blamed
                _make(journal, step, results)
                made.append(step)
                await asyncio.sleep(0)
            with workspace.changing():
                complete()
        except BaseException as error:
            outcome = _describe_roll_back(journal, journal.roll_back(made))
            if isinstance(error, Refusal):
                raise Refusal(error.code, f"Nothing was applied. {error} {outcome}") from None
            if isinstance(error, Conflict):
                raise Conflict(f"{error} {outcome}") from None
            raise
        finally:
            os.remove(path)


def recover(process: Process) -> str | None:
    """Finish or roll back the steps of a process that was killed. Return what was done, in words."""
    if not os.path.exists(process.folders.applying_journal):
        return None
    lock = locks.try_lock(process.folders.applying_lock)
    if lock is None:
        return None  # it is still under way
    with closing(lock), signals.deferred():
        return _settle_journal(process)


def _settle_journal(process: Process) -> str | None:
    path = process.folders.applying_journal
    if not os.path.exists(path):
        return None
    journal = Journal.load(path)
    if _is_complete(process, journal):
        outcome = "It is completed: every file was written."
    else:
        outcome = f"It is rolled back. {_describe_roll_back(journal, journal.roll_back(journal.steps))}"
    os.remove(path)
    what = f"Applying run {journal.run} to" if journal.run else "An undo in"
    return f"{what} {journal.top} was cut short. {outcome}"


def _is_complete(process: Process, journal: Journal) -> bool:
    if journal.undo:
        return store.changes.is_undone_by(process.database, journal.undo) != journal.is_redo
    run = store.runs.get(process.database, journal.run or "")
    return run is not None and run.applied == journal.tree


def _make(journal: Journal, step: JournalStep, results: str) -> None:
    try:
        is_made = contents.replace(
            journal.top, step.path, expected=step.before, wanted=step.after, source=results
        )
    except OSError as error:
        raise Refusal("write-failed", f"{quoted(step.path)} cannot be changed: {error.strerror}.") from error
    if not is_made:
        raise Conflict(f"{quoted(step.path)} was changed meanwhile, so try again.")


def _describe_roll_back(journal: Journal, differing: Sequence[str]) -> str:
    if not differing:
        return "Your files are as you left them."
    return (
        f"Your files are as you left them, except {len(differing)} that changed since or cannot be written: "
        f"{_named([quoted(path) for path in differing])}. Their earlier contents are in {journal.copies}."
    )


def _named(names: Sequence[str]) -> str:
    return series(abridged(names, _NAMED_AT_MOST))

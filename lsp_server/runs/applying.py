"""Bringing a run's changes into the user's files: all of them, or none.

The steps are written to a journal before the first is made. The apply is complete once the store has the
run's new `applied` tree. Until then a failure, a signal, or the next process after a crash undoes it.
"""

import asyncio
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

from lsp_server.model.refusal import Refusal
from lsp_server.model.runs import Run
from lsp_server.model.words import quoted, series
from lsp_server.runs import contents, transcript
from lsp_server.runs.checkout import Checkout
from lsp_server.runs.journal import Journal, JournalStep
from lsp_server.runs.merging import Merge
from lsp_server.store import runs
from lsp_server.system import locks, signals
from lsp_server.workspace.process import Process
from lsp_server.workspace.workspace import Workspace

_NAMED_AT_MOST = 10


async def apply(workspace: Workspace, run: Run, tree: str, vet: Callable[[list[str]], None]) -> int:
    """Bring the user's files from the run's `applied` tree to `tree`, and return how many that changed.

    `vet` is given the path of each file that is about to be written, and may refuse.
    """
    user = Checkout(await Checkout(run.workspace).ask("rev-parse", "--show-toplevel"))
    async with locks.exclusively_async(workspace.process.folders.applying_lock):
        _settle_journal(workspace.process)
        with _folders_for(workspace.process, run) as (copies, scratch):
            merge = Merge(user, copies, scratch)
            try:
                steps = await merge.steps(run.applied, tree)
                vet([os.path.join(user.folder, step.path) for step in steps if step.after.digest])
            except BaseException as error:
                shutil.rmtree(copies, ignore_errors=True)  # no file has been touched
                if isinstance(error, OSError):
                    raise Refusal("write-failed", f"Nothing was applied: {error}.") from error
                raise
            await _commit(workspace, run, Journal(run.id, tree, user.folder, copies, steps), merge.result)
    return len({step.path for step in steps if step.before.digest or step.after.digest})


def recover(process: Process) -> str | None:
    """Finish or undo an apply whose process was killed. Returns what was done, in words."""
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
    run = runs.get(process.database, journal.run)
    if run and run.applied == journal.tree:
        outcome = "It is completed: every file has the run's changes."
    else:
        outcome = f"It is undone. {_describe_undo(journal, journal.undo(journal.steps))}"
    os.remove(path)
    return f"Applying run {journal.run} to {journal.top} was cut short. {outcome}"


@contextmanager
def _folders_for(process: Process, run: Run) -> Iterator[tuple[str, str]]:
    """Return a folder for the copies of the user's files, which stays, and one for the merge, which goes."""
    stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(process.clock()))
    copies = transcript.path_beside(run, os.path.join("before-apply", f"{stamp}-{os.urandom(2).hex()}"))
    scratch = transcript.path_beside(run, "merging")
    shutil.rmtree(scratch, ignore_errors=True)  # of an apply that was killed
    try:
        yield copies, scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


async def _commit(workspace: Workspace, run: Run, journal: Journal, results: str) -> None:
    path = workspace.process.folders.applying_journal
    made: list[JournalStep] = []
    with signals.deferred() as caught:
        journal.save(path)
        try:
            for step in journal.steps:
                if caught:
                    raise Refusal("run-failed", "It was interrupted.")
                _make(journal, step, results)
                made.append(step)
                await asyncio.sleep(0)
            with workspace.changing():
                workspace.save_run(
                    (runs.get(workspace.database, run.id) or run)._replace(applied=journal.tree)
                )
        except BaseException as error:
            outcome = _describe_undo(journal, journal.undo(made))
            if isinstance(error, Refusal):
                raise Refusal(error.code, f"Nothing was applied. {error} {outcome}") from None
            raise
        finally:
            os.remove(path)


def _make(journal: Journal, step: JournalStep, results: str) -> None:
    try:
        is_made = contents.replace(
            journal.top, step.path, expected=step.before, wanted=step.after, source=results
        )
    except OSError as error:
        raise Refusal("write-failed", f"{quoted(step.path)} cannot be changed: {error.strerror}.") from error
    if not is_made:
        raise Refusal("run-conflict", f"{quoted(step.path)} was changed meanwhile, so try again.")


def _describe_undo(journal: Journal, differing: Sequence[str]) -> str:
    if not differing:
        return "Your files are as you left them."
    named = series(map(quoted, differing[:_NAMED_AT_MOST]))
    return (
        f"Your files are as you left them, except {len(differing)} that changed since or cannot be written: "
        f"{named}. Their earlier contents are in {journal.copies}."
    )

"""Bringing a run's changes into the user's files: all of them, or none."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lsp_server.changes import applying
from lsp_server.changes.journal import Journal
from lsp_server.changes.staging import Conflict
from lsp_server.model.refusal import Refusal
from lsp_server.model.runs import Run
from lsp_server.runs import transcript
from lsp_server.runs.checkout import Checkout
from lsp_server.runs.merging import Merge
from lsp_server.store import runs
from lsp_server.workspace.process import Process
from lsp_server.workspace.workspace import Workspace


async def apply(workspace: Workspace, run: Run, tree: str, vet: Callable[[list[str]], None]) -> int:
    """Bring the user's files from the run's `applied` tree to `tree`, and return how many that changed.

    `vet` is given the path of each file that is about to be written, and may refuse.
    """

    def complete() -> None:
        workspace.save_run((runs.get(workspace.database, run.id) or run)._replace(applied=tree))

    user = Checkout(await Checkout(run.workspace).ask("rev-parse", "--show-toplevel"))
    async with applying.alone(workspace.process):
        with _merge_for(workspace.process, run, user) as merge:
            try:
                steps = await merge.steps(run.applied, tree)
                vet([os.path.join(user.folder, step.path) for step in steps if step.after.digest])
                applying.require_saved(workspace.process, user.folder, steps)
            except BaseException as error:
                shutil.rmtree(merge.copies, ignore_errors=True)  # no file has been touched
                if isinstance(error, OSError):
                    raise Refusal("write-failed", f"Nothing was applied: {error}.") from error
                raise
            journal = Journal(user.folder, merge.copies, steps, run=run.id, tree=tree)
            await applying.commit(workspace, journal, merge.results, complete)
    return len({step.path for step in steps if step.before.digest or step.after.digest})


@contextmanager
def _merge_for(process: Process, run: Run, user: Checkout) -> Iterator[Merge]:
    """Give a merge its folders. The copies of the user's files stay, and the rest goes."""
    stamp = time.strftime("%Y%m%d-%H%M%S", time.localtime(process.clock()))
    copies = transcript.path_beside(run, os.path.join("before-apply", f"{stamp}-{os.urandom(2).hex()}"))
    scratch = transcript.path_beside(run, "merging")
    shutil.rmtree(scratch, ignore_errors=True)  # of an apply that was killed
    try:
        yield Merge(user, copies, scratch)
    except Conflict as conflict:
        message = f"Nothing was applied, because it conflicts with your files. {conflict}"
        raise Refusal("run-conflict", message) from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)

"""Taking a run's work: as a diff, into the user's files, or as a pull request. And putting the run away."""

import asyncio
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from lsp_server.enforcement import checking
from lsp_server.model import limits
from lsp_server.model.refusal import Refusal
from lsp_server.model.runs import Run
from lsp_server.model.sessions import Session
from lsp_server.model.words import counted, quoted, series
from lsp_server.policy.calls import Call, Decision, change_of
from lsp_server.policy.decide import strictest
from lsp_server.runs import applying, leftovers, lifecycle, transcript
from lsp_server.runs.checkout import Checkout
from lsp_server.system import programs
from lsp_server.system.paths import with_slashes
from lsp_server.workspace.workspace import Workspace


class ChangedFile(NamedTuple):
    path: str  # from the workspace root
    how: str  # Git's letter
    decision: Decision  # under the run's mode


class RunOutcome(NamedTuple):
    run: Run
    message: str  # what was done, for the user


def _checkout(run: Run) -> Checkout:
    if run.status == "archived":
        raise Refusal("run-state", f"Run {run.id} is archived. Its work is on {run.branch}.")
    return Checkout(run.worktree, run.git_folder)


def _stopped(workspace: Workspace, key: str) -> Run:
    if (run := lifecycle.find(workspace, key)).supervisor:
        raise Refusal("run-state", f"Run {run.id} is {run.status}. Wait for it, or pause it.")
    return run


@contextmanager
def _holding(workspace: Workspace, key: str) -> Iterator[Run]:
    """Lock a run that has stopped, so that nobody can start or take it until this block ends."""
    with workspace.changing():
        run = lifecycle.require_free(workspace, _stopped(workspace, key))
        workspace.save_run(run._replace(holder=workspace.process.presence.announce()))
    try:
        yield run
    finally:
        _update(workspace, run, holder=None)


def _update(workspace: Workspace, run: Run, **changes: Any) -> Run:
    with workspace.changing():
        return workspace.save_run(lifecycle.find(workspace, run.id)._replace(**changes))


async def _work(run: Run) -> str:
    """Return the tree that holds all of a run's work."""
    tree = await _checkout(run).snapshot()
    if await _checkout(run).has_nested_work(run.start, tree):
        message = f"A submodule or repository inside {run.worktree} has work that Git cannot carry. Move it out first."
        raise Refusal("run-state", message)
    return tree


async def diff(run: Run) -> bytes:
    return await _checkout(run).patch(run.start, await _checkout(run).snapshot())


async def changed_files(workspace: Workspace, run: Run) -> list[ChangedFile]:
    changes = await _changes(run, run.start, await _checkout(run).snapshot())
    decided = _decided(workspace, run, changes)
    return [ChangedFile(with_slashes(path[2:]), how, decided[path]) for path, how in changes.items()]


async def versions(run: Run, path: str) -> tuple[str, str]:
    """Return a file's text as the run found it, and as it is now. `path` starts at the workspace root."""
    checkout = _checkout(run)
    name = with_slashes(os.path.relpath(os.path.join(run.folder, path), run.worktree))
    return await _text_in(checkout, run.start, name), await _text_in(
        checkout, await checkout.snapshot(), name
    )


async def _text_in(checkout: Checkout, tree: str, name: str) -> str:
    try:
        id = await checkout.ask("rev-parse", "--verify", f"{tree}:{name}")
        size = int(await checkout.ask("cat-file", "-s", id))
    except Refusal:  # the file is not in that tree
        return ""
    content = await checkout.output("cat-file", "-p", id) if size <= limits.FILE_BYTES else b"\0"
    return f"(Not shown: {size:,} bytes, {id[:12]})" if b"\0" in content else content.decode(errors="replace")


async def unapplied(workspace: Workspace, key: str) -> tuple[str, list[str]]:
    """Return the run's tree, and the paths, from the workspace root, that applying it would change."""
    run = _stopped(workspace, key)
    tree = await _work(run)
    return tree, list(await _changes(run, run.applied, tree))


async def apply(
    workspace: Workspace, key: str, tree: str | None = None, *, allow_protected: bool = False
) -> RunOutcome:
    """Apply the changes since the last apply. `tree` is the snapshot to take, if one was reviewed."""
    with _holding(workspace, key) as run:
        latest = await _work(run)
        tree = tree or latest
        changes = await _changes(run, run.applied, tree)

        def vet(paths: list[str]) -> None:
            """An edit follows a file that the user has moved, so it can land on another path."""
            landed = [os.path.join(os.curdir, os.path.relpath(path, run.workspace)) for path in paths]
            others = {path: "M" for path in landed if path not in changes}
            _hold_to_mode(workspace, run, others, allow_protected=allow_protected)

        if changes:
            _hold_to_mode(workspace, run, changes, allow_protected=allow_protected)
            await _checkout(run).save(run.branch, tree, lifecycle.title(run))  # so that Git keeps the tree
            if written := await applying.apply(workspace, run, tree, vet):
                message = f"Applied the changes to {counted(written, 'file')}."
            else:
                message = "There is nothing to apply: your files already have the run's changes."
        elif run.applied == run.start:
            message = "There is nothing to apply: the run has changed no file."
        else:
            message = f"There is nothing to apply since the last time. That work is also on {run.branch}."
        _update(workspace, run, has_new_work=tree != latest)
    return RunOutcome(lifecycle.find(workspace, run.id), message)


async def pull_request(workspace: Workspace, key: str, *, allow_protected: bool = False) -> Run:
    with _holding(workspace, key) as run:
        main, tree = Checkout(run.workspace), await _work(run)
        if not (changes := await _changes(run, run.start, tree)):
            raise Refusal("run-state", f"Run {run.id} has changed nothing.")
        _hold_to_mode(workspace, run, changes, allow_protected=allow_protected)
        remotes = (await main.ask("remote")).split()
        if not remotes or not programs.find("gh"):
            raise Refusal("run-failed", "A pull request needs a Git remote, and GitHub's gh program.")
        remote = "origin" if "origin" in remotes else remotes[0]
        commit = await _checkout(run).save(run.branch, tree, lifecycle.title(run))
        _refuse_denied_files(workspace, run, await main.written_since(commit, "HEAD", f"--remotes={remote}"))
        await main.ask("push", remote, f"refs/heads/{run.branch}")
        if run.pull_request:
            return run
        options = f"--head={run.branch}", f"--title={lifecycle.title(run)}", "--body-file=-"
        body = transcript.last_words(run).encode(errors="replace")
        said = await asyncio.to_thread(
            programs.output_of, ["gh", "pr", "create", *options], folder=run.workspace, input=body
        )
        return _update(workspace, run, pull_request=said.decode(errors="replace").strip())


async def archive(workspace: Workspace, key: str) -> RunOutcome:
    """Remove the worktree. Its work is committed first, and what Git does not take is kept beside it."""
    with _holding(workspace, key) as run:
        checkout, kept = _checkout(run), transcript.path_beside(run, "kept")
        if os.path.isdir(run.worktree):
            await checkout.save(run.branch, await _work(run), lifecycle.title(run))
            await asyncio.to_thread(leftovers.move, run.worktree, await checkout.stored_whole(), kept)
            message = f"Run {run.id} is archived. Its work is on {run.branch}."
        else:
            message = f"Run {run.id} is archived. Its worktree was gone, so {run.branch} may lack some work."
        if os.path.isdir(kept):
            message += f" Files that Git ignores or filters are in {kept}."
        lifecycle.remove_worktree(run)
        with suppress(FileNotFoundError):  # the user may have deleted the run's whole folder
            transcript.add(run, "note", message)
        run = _update(workspace, run, status="archived")
        workspace.end_session(run.session)
        return RunOutcome(run, message)


async def _changes(run: Run, before: str, after: str) -> dict[str, str]:
    changes = await _checkout(run).changes(before, after)
    return {_from_workspace(run, path): how for path, how in changes.items()}


def _from_workspace(run: Run, path: str) -> str:
    """Convert Git's path to one from the workspace root, with a leading `./` so that `~` is only a name."""
    return os.path.join(os.curdir, os.path.relpath(os.path.join(run.worktree, path), run.folder))


def _refuse_denied_files(workspace: Workspace, run: Run, pushed: Iterable[str]) -> None:
    """Refuse to publish a file that `deny.read` matches, whoever put it on the branch."""
    views, denied = _views(workspace, run), []
    for path in pushed:
        call = Call("read_file", (_from_workspace(run, path),))
        if any(checking.check(workspace, view, call).rule == "denied" for view in views):
            denied.append(quoted(path))
    if denied:
        message = (
            f"Nothing was pushed, because the commits of {run.branch} hold {series(denied[:10])}, "
            "which a deny list covers. Apply the run instead, and commit what you want to publish."
        )
        raise Refusal("mode-breach", message)


def _hold_to_mode(
    workspace: Workspace, run: Run, changes: Mapping[str, str], *, allow_protected: bool
) -> None:
    """An agent need not ask before it writes, so each change is decided again here."""
    decided = {quoted(path[2:]): each for path, each in _decided(workspace, run, changes).items()}
    if denied := [path for path, each in decided.items() if each.decision == "deny"]:
        mode = workspace.session(run.session).chosen
        raise Refusal(
            "mode-breach", f"The run's mode {quoted(mode)} does not allow changing {series(denied[:10])}."
        )
    if not allow_protected and (
        asked := [path for path, each in decided.items() if each.rule == "protected"]
    ):
        message = f"{series(asked[:10])} sets what agents may do. Read the diff, then add --allow-protected."
        raise Refusal("mode-breach", message)


def _decided(workspace: Workspace, run: Run, changes: Mapping[str, str]) -> dict[str, Decision]:
    deciders, views = workspace.session(run.session).deciders, _views(workspace, run)
    calls = {path: change_of(path, deciders, is_deletion=how == "D") for path, how in changes.items()}
    return {
        path: strictest([checking.check(workspace, view, call) for view in views])
        for path, call in calls.items()
    }


def _views(workspace: Workspace, run: Run) -> list[Session]:
    """Return the run's session twice: for paths to count by their names, and by where they lead in the user's files."""
    session = workspace.session(run.session)
    nowhere = run._replace(folder=f"{workspace.root}.{run.id}")
    return [session._replace(run=nowhere), session._replace(run=None)]

"""Taking a run's work: as a diff, into the user's files, or as a pull request. And putting the run away."""

import os
import shutil
from collections.abc import Sequence

from lsp_server.model import tools
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted, series
from lsp_server.policy.calls import Call
from lsp_server.runs import git, lifecycle, transcript
from lsp_server.runs.git import Checkout
from lsp_server.store.runs import Run
from lsp_server.workspace import decisions
from lsp_server.workspace.workspace import Workspace


def _checkout(run: Run) -> Checkout:
    if run.status == "archived":
        raise Refusal(
            "run-state", f"Run {run.id} is archived. Any work that was not applied is on {run.branch}."
        )
    return Checkout(run.worktree, run.git_folder)


def _stopped(workspace: Workspace, key: str) -> Run:
    if (run := lifecycle.find(workspace, key)).supervisor:
        raise Refusal("run-state", f"Run {run.id} is {run.status}. Wait for it, or pause it.")
    return run


async def diff(run: Run) -> bytes:
    return await _checkout(run).patch(run.start, await _checkout(run).snapshot())


async def unapplied(workspace: Workspace, key: str) -> tuple[str, list[str]]:
    """The run's tree, and the paths, from the workspace root, that applying it would change."""
    run = _stopped(workspace, key)
    tree = await _checkout(run).snapshot()
    return tree, await _changed(run, run.applied, tree)


async def apply(
    workspace: Workspace, key: str, tree: str | None = None, *, allow_protected: bool = False
) -> Run:
    """All of the changes since the last apply, or none. `tree` is the snapshot to take, if one was reviewed."""
    run = _stopped(workspace, key)
    tree = tree or await _checkout(run).snapshot()
    _hold_to_mode(workspace, run, await _changed(run, run.applied, tree), allow_protected=allow_protected)
    if patch := await _checkout(run).patch(run.applied, tree):
        top = Checkout(await Checkout(run.workspace).ask("rev-parse", "--show-toplevel"))
        try:
            await top.output("apply", "--whitespace=nowarn", input=patch)
        except Refusal as refusal:
            raise Refusal(
                "run-conflict", f"Nothing was applied, because it conflicts with your files. {refusal}"
            ) from None
        await _commit(run, tree)  # which also keeps Git from collecting the tree
    with workspace.changing():
        return workspace.update_run(lifecycle.find(workspace, run.id), applied=tree)


async def pull_request(workspace: Workspace, key: str, *, allow_protected: bool = False) -> Run:
    run = _stopped(workspace, key)
    main, tree = Checkout(run.workspace), await _checkout(run).snapshot()
    if not (paths := await _changed(run, run.start, tree)):
        raise Refusal("run-state", f"Run {run.id} has changed nothing.")
    _hold_to_mode(workspace, run, paths, allow_protected=allow_protected)
    remotes = (await main.ask("remote")).split()
    if not remotes or not shutil.which("gh"):
        raise Refusal("run-failed", "A pull request needs a Git remote, and GitHub's gh program.")
    await _commit(run, tree)
    await main.ask("push", "origin" if "origin" in remotes else remotes[0], f"refs/heads/{run.branch}")
    if run.pull_request:
        return run
    options = f"--head={run.branch}", f"--title={lifecycle.title(run)}", "--body-file=-"
    said = await git.run(
        "gh",
        "pr",
        "create",
        *options,
        folder=run.workspace,
        input=transcript.last_words(run).encode(errors="replace"),
    )
    with workspace.changing():
        return workspace.update_run(
            lifecycle.find(workspace, run.id), pull_request=said.decode(errors="replace").strip()
        )


async def archive(workspace: Workspace, key: str) -> Run:
    """Remove the worktree. Work that was not applied is committed first, and its branch stays."""
    run, has_work = _stopped(workspace, key), True
    checkout = _checkout(run)
    if os.path.isdir(run.worktree):
        tree = await checkout.snapshot()
        if await checkout.has_nested_repository(run.start, tree):
            raise Refusal(
                "run-state",
                f"A repository inside {run.worktree} holds work that cannot be kept. Move it first.",
            )
        has_work = await _commit(run, tree) != run.start
    await lifecycle.remove_worktree(run, with_branch=not has_work)
    with workspace.changing():
        run = workspace.update_run(run, status="archived")
        workspace.end_session(run.session)
    return run


async def _commit(run: Run, tree: str) -> str:
    """Put `tree` on the run's branch, after any commits that the agent made, on that branch or off it."""
    checkout, branch = _checkout(run), f"refs/heads/{run.branch}"
    parents = list(dict.fromkeys((await checkout.ask("rev-parse", branch, "HEAD")).split()))
    commit = await checkout.commit(tree, parents, lifecycle.title(run))
    await checkout.ask("update-ref", branch, commit)
    await checkout.ask("symbolic-ref", "HEAD", branch)
    await checkout.ask("read-tree", commit)
    return commit


async def _changed(run: Run, before: str, after: str) -> list[str]:
    paths = await _checkout(run).changed_paths(before, after)
    return [
        os.path.join(os.curdir, os.path.relpath(os.path.join(run.worktree, path), run.folder))
        for path in paths
    ]


def _hold_to_mode(workspace: Workspace, run: Run, paths: Sequence[str], *, allow_protected: bool) -> None:
    """An agent need not ask before it writes, so each change is decided again here."""
    # In a folder that does not exist, paths count by their names, and not by where a link leads.
    session = workspace.session(run.session)._replace(
        run=run._replace(folder=transcript.path_beside(run, "nowhere"))
    )
    usable = (tool for tool in tools.GROUPS["edit"] if all(mode.has_tool(tool) for mode in session.deciders))
    tool = next(usable, "write_to_file")
    decided = {path[2:]: decisions.check(workspace, session, Call(tool, (path,))) for path in paths}
    if denied := [quoted(path) for path, each in decided.items() if each.decision == "deny"]:
        breach = series(denied[:10])
        raise Refusal(
            "mode-breach", f"The run's mode {quoted(session.chosen)} does not allow changing {breach}."
        )
    if not allow_protected and (
        asked := [quoted(path) for path, each in decided.items() if each.rule == "protected"]
    ):
        message = f"Nothing was taken: {series(asked[:10])} is protected. Read the diff, then add --allow-protected."
        raise Refusal("mode-breach", message)

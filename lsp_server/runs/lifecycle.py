"""Starting, steering and finding runs."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from threading import Thread
from typing import NamedTuple

from lsp_server.model import routing
from lsp_server.model.refusal import Refusal
from lsp_server.model.runs import Run
from lsp_server.model.settings import Settings
from lsp_server.model.words import one_line, quoted, series
from lsp_server.runs import transcript
from lsp_server.runs.checkout import Checkout
from lsp_server.runs.processes import DETACHED
from lsp_server.store import runs
from lsp_server.system import programs
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace

DEFAULT_MODE = "background"
MAX_AT_ONCE = 16  # runs that one request may start

_CARRY_ON = "Carry on with the task from where you stopped."


class Task(NamedTuple):
    prompt: str
    agent: str | None = None
    mode: str | None = None
    models: Sequence[str] = ()
    runs_each: int = 1  # for each model
    allow: Sequence[str] = ()
    include_uncommitted: bool = False


def listing(workspace: Workspace) -> list[Run]:
    workspace.state()  # notices a supervisor that has died
    return runs.all_in(workspace.database, workspace.root)


def find(workspace: Workspace, key: str) -> Run:
    """Find a run by its id, or by a name that only it has."""
    found = [run for run in listing(workspace) if key in (run.id, run.name)]
    found = [run for run in found if run.status != "archived"] or found
    if not found:
        raise Refusal("unknown-run", f"There is no run {quoted(key)} here.")
    if len(found) > 1:
        raise Refusal("unknown-run", f"Several runs are named {quoted(key)}: use an id.")
    return found[0]


def require_free(workspace: Workspace, run: Run) -> Run:
    """Refuse a run whose work another process is taking."""
    if run.holder and workspace.process.presence.is_alive(run.holder):
        raise Refusal("run-state", f"Run {run.id} is being applied, pushed or archived. Try again.")
    return run


def agent_named(settings: Settings, name: str | None) -> str:
    """Return the agent to use, if the settings allow a run at all."""
    if not settings.stores_text:
        raise Refusal("mode-unavailable", 'A run stores its work, which privacy_mode = "no_storage" forbids.')
    if not settings.agents:
        example = 'gemini = { command = ["gemini", "--acp"] }'
        raise Refusal(
            "mode-unavailable", f"A run needs an entry under [agents] in the settings, such as {example}."
        )
    if (name := name or next(iter(settings.agents))) not in settings.agents:
        raise Refusal(
            "run-failed", f"There is no agent {quoted(name)}. The settings have {series(settings.agents)}."
        )
    if not programs.find(program := settings.agents[name].command[0]):
        raise Refusal(
            "run-failed", f"The agent {quoted(name)} is not installed: {quoted(program)} was not found."
        )
    return name


async def prepare(workspace: Workspace) -> int:
    """Refuse if no run could start. Otherwise return the number of files that have uncommitted changes."""
    agent_named(workspace.state().settings, None)
    checkout = Checkout(workspace.root)
    await _starting_point(checkout, include_uncommitted=False)
    return (await checkout.ask("status", "--porcelain", "--no-renames", "-z")).count("\0")


async def start(workspace: Workspace, task: Task) -> list[Run]:
    """Start runs, and wait until each is queued or its agent has answered. One that fails leaves nothing."""
    if not task.prompt.strip():
        raise Refusal("run-failed", "A run needs a prompt.")
    settings = workspace.state().settings
    task = task._replace(agent=agent_named(settings, task.agent))
    mode = workspace.state().catalog.require(task.mode or DEFAULT_MODE)
    if unusable := [quoted(name) for name in task.models if not routing.is_usable(settings, mode.slug, name)]:
        raise Refusal(
            "run-failed", f"The settings do not list {series(unusable)} as a model for {quoted(mode.slug)}."
        )
    wanted: Sequence[str | None] = task.models or [routing.chosen_model(settings, mode, in_background=True)]
    models = [*wanted] * min(task.runs_each, MAX_AT_ONCE + 1)
    if not 0 < len(models) <= MAX_AT_ONCE:
        raise Refusal("limit", f"A request may start 1 to {MAX_AT_ONCE} runs.")
    commit = await _starting_point(Checkout(workspace.root), include_uncommitted=task.include_uncommitted)
    started: list[Run] = []
    # One by one: agents that start together for the first time can clash over their own files.
    for model in models:
        created = await _create(workspace, task._replace(mode=mode.slug), model, commit)
        run = await _hand_over(workspace, created)
        if run.status == "failed" and not run.is_ready:
            await _discard(workspace, run)
            others = f" These did: {series(each.id for each in started)}." if started else ""
            raise Refusal("run-failed", f"The run did not start. {run.cause}{others}")
        started.append(run)
    return started


async def follow_up(workspace: Workspace, key: str, prompt: str | None) -> Run:
    """Queue a prompt. A run that has stopped starts again with its history; None tells it to carry on."""
    with workspace.changing() as state:
        run = require_free(workspace, find(workspace, key))
        agent_named(state.settings, run.agent)
        if not os.path.isdir(run.folder):
            raise Refusal("run-state", f"Run {run.id} is {run.status}, and its worktree is gone.")
        run = run._replace(has_new_work=True)
        if prompt:
            run = run._replace(prompts=[*run.prompts, prompt])
        if run.supervisor:
            return workspace.save_run(run)
        run = run._replace(
            prompts=run.prompts or [_CARRY_ON],
            supervisor=workspace.process.presence.announce(),
            status="queued",
            cause=None,
            is_ready=False,
            must_pause=False,
        )
        workspace.save_run(run)
    if (run := await _hand_over(workspace, run)).status == "failed" and not run.is_ready:
        raise Refusal("run-failed", f"The run did not resume. {run.cause}")
    return run


async def pause(workspace: Workspace, key: str) -> Run:
    with workspace.changing():
        if not (run := find(workspace, key)).supervisor:
            raise Refusal("run-state", f"Run {run.id} is {run.status}, so there is nothing to pause.")
        workspace.save_run(run._replace(must_pause=True))
    while (run := find(workspace, run.id)).supervisor:
        await asyncio.sleep(POLL_SECONDS)
    return run


async def _starting_point(checkout: Checkout, *, include_uncommitted: bool) -> str:
    if not programs.find("git"):
        raise Refusal("run-failed", "A run needs Git, which was not found.")
    need = "a Git repository, and this workspace is not in one"
    try:
        await checkout.ask("rev-parse", "--show-toplevel")
        need = "a commit to start from, and this repository has none yet"
        head = await checkout.ask("rev-parse", "--verify", "HEAD")
    except Refusal:
        raise Refusal("run-failed", f"A run needs {need}.") from None
    if include_uncommitted:
        return await checkout.commit(await checkout.snapshot(), [head], "Uncommitted work")
    return head


async def _create(workspace: Workspace, task: Task, model: str | None, commit: str) -> Run:
    id, main = os.urandom(4).hex(), Checkout(workspace.root)
    name = "-".join(re.findall(r"[a-z0-9]+", task.prompt.lower())[:5])[:40].rstrip("-") or "run"
    branch, worktree = f"agent-modes/{name}-{id}", os.path.join(workspace.process.folders.runs, id, "tree")
    folder = os.path.normpath(os.path.join(worktree, await main.ask("rev-parse", "--show-prefix")))
    os.makedirs(os.path.dirname(worktree), mode=0o700)
    run = Run(
        id=id,
        workspace=workspace.root,
        name=name,
        agent=task.agent or "",
        mode=task.mode or "",
        model=model,
        allow=list(task.allow),
        created_at=workspace.process.clock(),
        branch=branch,
        worktree=worktree,
        folder=folder,
        git_folder="",
        start=commit,
        applied=commit,
        prompts=[task.prompt],
        supervisor=workspace.process.presence.announce(),  # until the real one takes over
    )
    try:
        await main.ask("worktree", "add", "--quiet", "-b", branch, worktree, commit)
        os.makedirs(folder, exist_ok=True)
        git_folder = await Checkout(worktree).ask("rev-parse", "--absolute-git-dir")
        with workspace.changing():
            workspace.begin_session(run.session, run.mode)
            return workspace.save_run(run._replace(git_folder=git_folder))
    except BaseException:
        await _discard(workspace, run)
        raise


async def _hand_over(workspace: Workspace, run: Run) -> Run:
    """Start a supervisor that outlives this process, and wait to hear how it fares."""
    command = [sys.executable, "-P", "-m", "lsp_server.runs.supervisor", run.id]
    with open(transcript.path_beside(run, "stderr.log"), "ab") as log:
        process = subprocess.Popen(
            command,
            cwd=workspace.root,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            **DETACHED,
        )
    Thread(target=process.wait, daemon=True).start()
    ours = run.supervisor
    while True:
        has_ended, run = process.returncode is not None, find(workspace, run.id)
        if run.supervisor == ours and has_ended:
            cause = "Its supervisor could not start."
            return workspace.save_run(run._replace(status="failed", supervisor=None, cause=cause))
        is_queued = run.status == "queued" and run.supervisor != ours and not has_room(workspace, run)
        if run.is_ready or is_queued or has_ended:
            return run
        await asyncio.sleep(POLL_SECONDS)


def has_room(workspace: Workspace, run: Run) -> bool:
    """Whether a queued run's turn has come."""
    state = workspace.state()
    earlier = list(takewhile(lambda each: each.id != run.id, state.supervised_runs))
    ahead = [
        each
        for each in state.supervised_runs
        if each in earlier or (each.id != run.id and each.status != "queued")
    ]
    return len(ahead) < state.settings.runs.max_parallel


def remove_worktree(run: Run) -> None:
    shutil.rmtree(run.worktree, ignore_errors=True)
    if run.git_folder:
        shutil.rmtree(run.git_folder, ignore_errors=True)  # as `git worktree prune` would, for this one alone


async def _discard(workspace: Workspace, run: Run) -> None:
    remove_worktree(run)
    with suppress(Refusal):
        await Checkout(run.workspace).ask("branch", "--delete", "--force", run.branch)
    shutil.rmtree(os.path.dirname(run.worktree), ignore_errors=True)
    with workspace.changing():
        runs.delete(workspace.database, run.id)
        workspace.end_session(run.session)


def title(run: Run) -> str:
    return one_line(next((text for kind, text in transcript.read(run)[0] if kind == "prompt"), run.name), 70)

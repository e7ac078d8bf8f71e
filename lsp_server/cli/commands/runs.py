"""`agent-modes run`."""

import asyncio
import sys
import time
from argparse import Namespace
from collections.abc import Sequence

from lsp_server.cli.exit_codes import NO, YES
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json, print_result, print_table, styled, table
from lsp_server.model.runs import Run
from lsp_server.model.words import one_line, without_controls
from lsp_server.protocol import prompts, views
from lsp_server.runs import lifecycle, results, transcript
from lsp_server.workspace.process import POLL_SECONDS
from lsp_server.workspace.workspace import Workspace


def _print_runs(workspace: Workspace, runs: Sequence[Run], arguments: Namespace) -> None:
    shown = views.runs(workspace, runs)
    if arguments.json:
        print_json(shown)
    elif runs:
        columns = ("id", "status", "name", "mode", "agent", "model")
        rows = [[one_line(str(run.get(column) or "")) for column in columns] for run in shown["runs"]]
        print_table([[column.upper() for column in columns], *rows])
    else:
        print("There is no run.")


def _print_run(workspace: Workspace, run: Run, arguments: Namespace, done: str) -> None:
    print_result(arguments, views.run(workspace, run), without_controls(done))


@in_workspace
def start(workspace: Workspace, arguments: Namespace) -> None:
    task = lifecycle.Task(*(getattr(arguments, field) for field in lifecycle.Task._fields))
    _print_runs(workspace, asyncio.run(lifecycle.start(workspace, task)), arguments)


@in_workspace
def list_runs(workspace: Workspace, arguments: Namespace) -> None:
    _print_runs(workspace, lifecycle.listing(workspace), arguments)


@in_workspace
def show(workspace: Workspace, arguments: Namespace) -> None:
    shown = views.run(workspace, lifecycle.find(workspace, arguments.id))
    rows = [(key, one_line(str(value), 1_000)) for key, value in shown.items() if value and key != "notice"]
    print_result(arguments, shown, "\n".join(table(rows)))


@in_workspace
def follow_up(workspace: Workspace, arguments: Namespace) -> None:
    run = asyncio.run(lifecycle.follow_up(workspace, arguments.id, getattr(arguments, "prompt", None)))
    _print_run(workspace, run, arguments, f"Run {run.id} is {run.status}.")


@in_workspace
def pause(workspace: Workspace, arguments: Namespace) -> None:
    run = asyncio.run(lifecycle.pause(workspace, arguments.id))
    _print_run(workspace, run, arguments, f"Run {run.id} is {run.status}.")


@in_workspace
def diff(workspace: Workspace, arguments: Namespace) -> None:
    patch = asyncio.run(results.diff(lifecycle.find(workspace, arguments.id)))
    if arguments.json:
        print_json({"diff": patch.decode(errors="replace")})
    elif sys.stdout.isatty():
        print(without_controls(patch.decode(errors="replace")), end="")
    else:
        sys.stdout.buffer.write(patch)


@in_workspace
def apply(workspace: Workspace, arguments: Namespace) -> None:
    outcome = asyncio.run(results.apply(workspace, arguments.id, allow_protected=arguments.allow_protected))
    _print_run(workspace, outcome.run, arguments, outcome.message)


@in_workspace
def pull_request(workspace: Workspace, arguments: Namespace) -> None:
    run = asyncio.run(
        results.pull_request(workspace, arguments.id, allow_protected=arguments.allow_protected)
    )
    _print_run(workspace, run, arguments, f"Pushed {run.branch}. {run.pull_request}")


@in_workspace
def archive(workspace: Workspace, arguments: Namespace) -> None:
    outcome = asyncio.run(results.archive(workspace, arguments.id))
    _print_run(workspace, outcome.run, arguments, outcome.message)


@in_workspace
def logs(workspace: Workspace, arguments: Namespace) -> None:
    lines, _ = transcript.read(lifecycle.find(workspace, arguments.id))
    if arguments.json:
        print_json({"lines": [{"kind": kind, "text": text} for kind, text in lines]})
    else:
        _Printer().print(lines)


@in_workspace
def attach(workspace: Workspace, arguments: Namespace) -> int:
    """Print what a run has done, and then follow it until it stops."""
    printer, offset, announced = _Printer(), 0, set[str]()
    while True:
        run = lifecycle.find(workspace, arguments.id)
        lines, offset = transcript.read(run, offset)
        for approval in workspace.state().pending:
            if approval.session == run.session and approval.id not in announced:
                announced.add(approval.id)
                words = [
                    *prompts.prompt_texts(workspace, approval),
                    f"To say yes: agent-modes approve {approval.id}",
                ]
                lines.append(transcript.TranscriptLine("note", " ".join(words)))
        if not arguments.json:
            printer.print(lines)
        if not run.supervisor:
            if arguments.json:
                print_json(views.run(workspace, run))
            return NO if run.status == "failed" else YES
        time.sleep(POLL_SECONDS)


class _Printer:
    """An agent's text comes in pieces, which run on. Everything else has a line of its own."""

    def __init__(self) -> None:
        self.in_line = False

    def print(self, lines: Sequence[transcript.TranscriptLine]) -> None:
        for kind, text in lines:
            if kind == "text":
                print(without_controls(text), end="", flush=True)
            else:
                mark, style = {"prompt": (">", "bold"), "tool": ("-", "dim"), "note": ("!", "yellow")}[kind]
                if self.in_line:
                    print()
                print(styled(f"{mark} {one_line(text, 2_000)}", style), flush=True)
            self.in_line = kind == "text" and not text.endswith("\n")

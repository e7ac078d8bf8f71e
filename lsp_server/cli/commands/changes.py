"""Seeing what each agent has changed, and taking it back."""

import asyncio
import os
from argparse import Namespace
from collections.abc import Sequence

from lsp_server.changes import alerts, listing, undoing
from lsp_server.changes.diffs import Differ
from lsp_server.changes.listing import ChangedFile
from lsp_server.changes.selecting import Wanted
from lsp_server.cli.exit_codes import MISUSE, YES
from lsp_server.cli.opening import in_workspace, reading_workspace
from lsp_server.cli.output import print_json, print_result, print_table, styled, warn
from lsp_server.model.words import one_line, without_controls
from lsp_server.protocol import change_views, messages, times
from lsp_server.system.paths import is_within
from lsp_server.workspace.workspace import Workspace

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_UNDONE = {"added": "restore", "modified": "rewrite", "deleted": "remove"}


@reading_workspace
def list_changes(workspace: Workspace, arguments: Namespace) -> None:
    files = listing.listed(workspace, arguments.agent)
    if arguments.json:
        print_json(change_views.changes(workspace, files))
        return
    labels = listing.labels(workspace, (file.last.agent for file in files))
    rows = [_row(workspace, file, labels[file.last.agent]) for file in files]
    if not files:
        print("No change by an agent is on record here.")
    elif arguments.diff:
        _print_diffs(Differ(workspace, arguments.session), files, rows)
    else:
        print_table([("AGENT", "TURN", "WHEN", "CHANGE", "PATH", ""), *rows])
    for gap in listing.gaps(workspace):
        warn(gap)
    for alert in alerts.unanswered(workspace):
        print(styled(f"\n{alert.text} {messages.how_to_answer(alert)}", "yellow"))


@in_workspace
def undo(workspace: Workspace, arguments: Namespace) -> int:
    if arguments.paths and (arguments.all or arguments.warning or arguments.redo):
        warn("A PATH does not go with --all, --warning or --redo.")
        return MISUSE
    if not (arguments.agent or arguments.warning or arguments.redo):
        warn("Name the agent with --agent. `agent-modes changes` lists them.")
        return MISUSE
    paths = [_located(workspace, path) for path in arguments.paths]
    wanted = Wanted(arguments.agent, paths, arguments.turn, arguments.all, arguments.warning, arguments.redo)
    result = asyncio.run(undoing.undo(workspace, wanted, is_dry_run=arguments.dry_run))
    lines = [f"{_UNDONE[file.kind]:7}  {_shown(workspace, file)}" for file in result.files]
    print_result(arguments, change_views.undone(result), "\n".join([*lines, result.message]))
    return YES


@in_workspace
def keep(workspace: Workspace, arguments: Namespace) -> None:
    message = alerts.keep(workspace, arguments.warning)
    print_result(arguments, {"message": message}, message)


def _row(workspace: Workspace, file: ChangedFile, label: str) -> tuple[str, ...]:
    notes = []
    if file.is_breach:
        notes.append("breach")
    if not file.is_sure:
        notes.append("not sure")
    when = times.ago(workspace.process.clock() - file.last.at)
    return label, str(file.last.turn), when, file.kind, _shown(workspace, file), ", ".join(notes)


def _shown(workspace: Workspace, file: ChangedFile) -> str:
    """Return a file's path, followed by its checkout if that is another."""
    place = "" if is_within(workspace.root, file.root) else messages.place(workspace, file.root, " in ")
    return one_line(file.path, 500) + place


def _print_diffs(differ: Differ, files: Sequence[ChangedFile], rows: Sequence[Sequence[str]]) -> None:
    for file, (label, turn, when, change, path, notes) in zip(files, rows, strict=True):
        print(
            styled(", ".join(filter(None, [f"{label} {change} {path} in turn {turn}", when, notes])), "bold")
        )
        for line in differ.lines(file):
            shown, style = without_controls(line).replace("\n", r"\n"), _DIFF_STYLES.get(line[:1])
            print(styled(shown, style) if style else shown)
        print()


def _located(workspace: Workspace, path: str) -> str:
    """Return a path from the current folder. Outside the workspace, it starts at the checkout's root."""
    here = os.path.realpath(os.curdir)
    if not (os.path.isabs(path) or is_within(here, workspace.root)):
        return path
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(os.path.realpath(folder), name)

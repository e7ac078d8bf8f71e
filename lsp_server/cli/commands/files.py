"""Creating, deleting, importing and exporting modes."""

import os
import sys
from argparse import Namespace
from functools import partial

from lsp_server.cli.exit_codes import MISUSE, NO, YES
from lsp_server.cli.input import read_input
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json, print_result, warn
from lsp_server.mode_files import editing, packs
from lsp_server.mode_files.agent_files import reading
from lsp_server.mode_files.conversions import convert
from lsp_server.mode_files.losses import Losses
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import counted, one_line, series, without_controls
from lsp_server.protocol import views
from lsp_server.system import saving
from lsp_server.system.locks import exclusively
from lsp_server.system.saving import FileChange, write_all
from lsp_server.workspace.workspace import Workspace

_STARTER = r"""# Modes for coding agents. `agent-modes check` finds mistakes in this file.
customModes:
  - slug: reviewer
    name: Reviewer
    description: Reviews changes, and makes none
    roleDefinition: You review changes for faults, and say what you would do instead.
    groups:
      - read
  - slug: docs-writer
    name: Docs Writer
    description: Edits only Markdown
    roleDefinition: You write and edit this project's documentation.
    groups:
      - read
      - - edit
        - fileRegex: \.mdx?$
  - slug: tester
    name: Tester
    description: Runs any command, and changes only tests/
    roleDefinition: You write and run this project's tests, and leave the code under test as it is.
    groups:
      - read
      - - edit
        - fileRegex: ^tests/
      - command # where it can, the kernel enforces the same limit on each command
    examples: # decided as you type, and never run
      allow:
        - edit: tests/test_app.py
      deny:
        - edit: src/app.py
"""


@in_workspace
def init(workspace: Workspace, arguments: Namespace) -> None:
    path = workspace.file_for("project")
    if os.path.lexists(path):
        raise Refusal("file-changed", f"{path} already exists.")
    FileChange(path, "", _STARTER).write()
    lines = [f"Wrote {path}, with three modes to start from.", *reading.advice(workspace.root, ())]
    _report(workspace, arguments, "\n".join(lines))


@in_workspace
def delete(workspace: Workspace, arguments: Namespace) -> None:
    rewrites = editing.deletion_of(workspace, arguments.mode, arguments.scope)
    with exclusively(workspace.process.folders.saving_lock):
        editing.write(rewrites)
    _report(workspace, arguments, f"Deleted {arguments.mode} from {series(rewrites)}.")


def _report(workspace: Workspace, arguments: Namespace, done: str) -> None:
    print_result(arguments, views.modes(workspace.state().catalog), without_controls(done))


@in_workspace
def import_(workspace: Workspace, arguments: Namespace) -> int:
    try:
        if reading.are_at(arguments.file):
            entries, losses = reading.read_agent_files(arguments.file)
        else:
            entries, losses = packs.read_pack(read_input(arguments.file))
    except OSError as error:
        warn(f"{one_line(error.filename or arguments.file, 500)} cannot be read: {error.strerror}.")
        return MISUSE
    changes, imported, conflicts = packs.import_entries(
        workspace, entries, arguments.scope, arguments.on_conflict, dry_run=arguments.dry_run
    )
    is_refused = bool(conflicts) and arguments.on_conflict == "refuse"
    if arguments.json:
        changed = [change.path for change in changes]
        print_json({"imported": imported, "conflicts": conflicts, "changed": changed, "losses": losses})
    elif is_refused:
        warn(f"Nothing was imported, because these are already here and differ: {series(conflicts)}.")
        warn("Add --overwrite or --skip-existing.")
    elif arguments.dry_run:
        print(without_controls("\n".join(change.diff() for change in changes)) or "Nothing would change.")
    else:
        skipped = f" Skipped {series(conflicts)}." if conflicts and arguments.on_conflict == "skip" else ""
        names = f": {series(imported)}" if imported else ""
        print(f"Imported {counted(len(imported), 'mode')}{names}.{skipped}")
    if losses and not (arguments.json or is_refused):
        print(without_controls("\n".join(losses)))
    return NO if is_refused else YES


@in_workspace
def export(workspace: Workspace, arguments: Namespace) -> None:
    modes = packs.chosen(workspace, arguments.modes)
    if arguments.to != "roo":
        _convert(workspace, modes, arguments)
        return
    pack, notices = packs.export(workspace, modes)
    if arguments.output:
        _write([FileChange(arguments.output, saving.read_text(arguments.output), pack)], notices, arguments)
        return
    for notice in notices:
        warn(notice)
    if arguments.json:
        print_json({"text": pack})
    else:
        sys.stdout.buffer.write(pack.encode())


def _convert(workspace: Workspace, modes: list[Mode], arguments: Namespace) -> None:
    changes, losses = [], Losses()
    to_target = partial(
        convert,
        target=arguments.to,
        shared=[source.deny for source in workspace.state().deny_sources],
        known_servers=packs.project_servers(workspace.root),
        allow_wider=arguments.allow_wider,
    )
    for mode in modes:
        rules = packs.rules_of(workspace, mode)
        converted = to_target(mode, rules.texts.values())
        path = os.path.join(arguments.output or workspace.root, converted.path)
        changes.append(FileChange(path, saving.read_text(path), converted.text))
        losses.add((f"{arguments.to} {loss}" for loss in converted.losses), mode.slug)
        losses.add(rules.notices)
    losses.add(packs.left_behind(workspace))
    _write(changes, losses.lines(), arguments)


def _write(changes: list[FileChange], losses: list[str], arguments: Namespace) -> None:
    taken = [change.path for change in changes if change.before not in ("", change.after)]
    if taken and not (arguments.overwrite or arguments.dry_run):
        raise Refusal(
            "file-changed", f"Nothing was written, because it would replace {series(taken)}. Add --overwrite."
        )
    if not arguments.dry_run:
        write_all(changes)
    if arguments.json:
        print_json({"changed": [change.path for change in changes], "losses": losses})
    else:
        lines = [change.diff() if arguments.dry_run else f"Wrote {change.path}" for change in changes]
        print(without_controls("\n".join([*lines, *losses])))

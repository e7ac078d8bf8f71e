"""Creating, deleting, importing and exporting modes."""

import os
import sys
from argparse import Namespace
from functools import partial

from lsp_server.catalog import retention
from lsp_server.cli.exit_codes import MISUSE, NO, YES
from lsp_server.cli.input import read_input
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json, print_result, warn
from lsp_server.mode_files import editing, importing, packs, starter, survey
from lsp_server.mode_files.agent_files import reading, settings
from lsp_server.mode_files.conversions import convert
from lsp_server.mode_files.losses import Losses
from lsp_server.model.deny import Deny
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import counted, one_line, series, without_controls
from lsp_server.protocol import views
from lsp_server.system import saving
from lsp_server.system.locks import exclusively
from lsp_server.system.saving import FileChange, write_all
from lsp_server.workspace.workspace import Workspace


@in_workspace
def init(workspace: Workspace, arguments: Namespace) -> None:
    path = workspace.file_for("project")
    if os.path.lexists(path):
        raise Refusal("file-changed", f"{path} already exists.")
    text, summary = starter.for_project(survey.of(workspace.root))
    FileChange(path, "", text).write()
    advice = [*reading.advice(workspace.root, ()), *settings.advice(workspace)]
    _report(workspace, arguments, "\n".join([f"Wrote {path}:", *summary, *advice]))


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
        incoming = _read(arguments.file, workspace)
    except OSError as error:
        warn(f"{one_line(error.filename or arguments.file, 500)} cannot be read: {error.strerror}.")
        return MISUSE
    notices = Losses()
    done = importing.merge(
        workspace, incoming, arguments.scope, arguments.on_conflict, notices, dry_run=arguments.dry_run
    )
    is_refused, losses = (
        bool(done.conflicts) and arguments.on_conflict == "refuse",
        incoming.losses + notices.lines(),
    )
    if arguments.json:
        result = {"imported": done.imported, "conflicts": done.conflicts, **done.added.as_keys()}
        print_json(result | {"changed": [change.path for change in done.changes], "losses": losses})
    elif is_refused:
        warn(f"Nothing was imported, because these are already here and differ: {series(done.conflicts)}.")
        warn("Add --overwrite or --skip-existing.")
    elif arguments.dry_run:
        print(
            without_controls("\n".join(change.diff() for change in done.changes)) or "Nothing would change."
        )
    else:
        print(without_controls(_imported(done, incoming, arguments.on_conflict)))
    if losses and not (arguments.json or is_refused):
        print(without_controls("\n".join(losses)))
    return NO if is_refused else YES


def _read(path: str, workspace: Workspace) -> packs.Incoming:
    if reading.are_at(path):
        return reading.read_agent_files(path)
    content = read_input(path)
    return settings.read(path, content, workspace) or packs.read_pack(content)


def _imported(done: importing.Import, incoming: packs.Incoming, on_conflict: str) -> str:
    sentences = []
    if incoming.entries or done.added == Deny():
        names = f": {series(done.imported)}" if done.imported else ""
        sentences.append(f"Imported {counted(len(done.imported), 'mode')}{names}.")
    if done.conflicts and on_conflict == "skip":
        sentences.append(f"Skipped {series(done.conflicts)}.")
    if (denied := done.added._replace(ask=None)) != Deny():
        sentences.append(f"Every mode now denies {retention.in_words([denied])}.")
    if done.added.ask:
        sentences.append(f"Every mode now asks about {retention.in_words([done.added.ask])}.")
    return "\n".join(sentences)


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

"""`agent-modes check`, which uses no store."""

import os
import sys
from argparse import Namespace
from contextlib import suppress

from lsp_server import bundled
from lsp_server.cli import MISUSE, NO, YES, reports
from lsp_server.cli.output import warn
from lsp_server.cli.reports import CheckedFile
from lsp_server.diagnostics.encoding import decode
from lsp_server.diagnostics.settings import check_settings
from lsp_server.model import limits
from lsp_server.model.modes import PROJECT_FILES
from lsp_server.model.settings import POLICY_FILE, SETTINGS_FILE, Settings
from lsp_server.model.words import one_line
from lsp_server.workspace import disk
from lsp_server.workspace.loading import checker
from lsp_server.workspace.places import Folders, find_root, first_existing
from lsp_server.workspace.sources import global_candidates

_STDIN = "-"


def check(arguments: Namespace) -> int:
    wanted = dict.fromkeys(arguments.files, True) or _files_in_use(arguments.workspace)
    if not wanted:
        warn(f"There is no {PROJECT_FILES[0]} in {find_root(arguments.workspace)}, and no global modes file.")
        return MISUSE
    checked = []
    for path, is_project in wanted.items():
        try:
            checked.append(_check(path, is_project=is_project))
        except OSError as error:
            warn(f"{one_line(path, 500)} cannot be read: {error.strerror}.")
    reports.FORMATS["json" if arguments.json else arguments.format](checked)
    if len(checked) < len(wanted):
        return MISUSE
    return NO if any(problem.severity == "error" for file in checked for problem in file.problems) else YES


def _files_in_use(folder: str) -> dict[str, bool]:
    """Each file that bears on the workspace, and whether it is the project's."""
    folders = Folders.from_environment()
    settings = [os.path.join(folders.config, SETTINGS_FILE), os.path.join(folders.system, POLICY_FILE)]
    tables = []
    for path in settings:
        with suppress(OSError):
            tables.append(check_settings(decode(_read(path)).text, bundled.schema("settings")).table)
    project = first_existing(find_root(folder), PROJECT_FILES)
    others = [first_existing("", global_candidates(folders, Settings.from_tables(*tables))), *settings]
    return {_shown(path): path == project for path in [project, *others] if os.path.lexists(path)}


def _shown(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def _read(path: str) -> bytes:
    return (
        sys.stdin.buffer.read(limits.FILE_BYTES + 1) if path == _STDIN else disk.read(path, limits.FILE_BYTES)
    )


def _check(path: str, *, is_project: bool) -> CheckedFile:
    content = _read(path)
    if os.path.basename(path) in (SETTINGS_FILE, POLICY_FILE):
        text, problems, _ = check_settings(decode(content).text, bundled.schema("settings"))
        return CheckedFile(path, text, problems, None)
    report = checker().check_bytes(content, is_project=is_project)
    return CheckedFile(path, report.text, report.problems, report)

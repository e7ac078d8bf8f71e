"""`agent-modes check`, which uses no store."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache, partial

from lsp_server.authoring.examples import failed_examples
from lsp_server.catalog.neighbours import neighbours_of
from lsp_server.catalog.roots import find_root
from lsp_server.catalog.sources import global_candidates
from lsp_server.cli import reports
from lsp_server.cli.exit_codes import MISUSE, NO, YES
from lsp_server.cli.input import STDIN, read_input
from lsp_server.cli.output import warn
from lsp_server.cli.reports import CheckedFile
from lsp_server.diagnostics import surroundings
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.deny_entries import ignore_file_problems
from lsp_server.diagnostics.fixing import Applied, fix_all
from lsp_server.diagnostics.inheritance import broken, resolved
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.repeats import folded
from lsp_server.diagnostics.report import Report
from lsp_server.diagnostics.settings import check_settings, unknown_modes
from lsp_server.diagnostics.silencing import without_silenced
from lsp_server.diagnostics.surroundings import Neighbours
from lsp_server.model import limits
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.decoding import UTF_8, decode
from lsp_server.model.deny import IGNORE_FILES
from lsp_server.model.modes import PROJECT_FILES, Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.settings import POLICY_FILE, SETTINGS_FILE, Settings
from lsp_server.model.words import one_line
from lsp_server.system import saving
from lsp_server.system.folders import Folders
from lsp_server.system.listing import project_files
from lsp_server.system.matcher import Matcher
from lsp_server.system.paths import first_existing


def check(arguments: Namespace) -> int:
    wanted = dict.fromkeys(arguments.files, True) or _files_in_use(arguments.workspace)
    if not wanted:
        warn(f"There is no {PROJECT_FILES[0]} in {find_root(arguments.workspace)}, and no global modes file.")
        return MISUSE
    if arguments.fix and STDIN in wanted:
        warn("--fix needs a file to write to.")
        return MISUSE
    checked, ignored = [], {code for codes in arguments.ignore for code in codes.split(",")}
    for path, is_project in wanted.items():
        try:
            file = _check(path, find_root(arguments.workspace), is_project=is_project, fix=arguments.fix)
            checked.append(
                file._replace(problems=folded(without_silenced(file.text, file.problems, ignored)))
            )
        except OSError as error:
            warn(f"{one_line(path, 500)} cannot be read: {error.strerror}.")
    reports.show(checked, arguments, reports.tally(checked))
    if len(checked) < len(wanted):
        return MISUSE
    failing = ("error", "warning") if arguments.strict else ("error",)
    return NO if any(problem.severity in failing for file in checked for problem in file.problems) else YES


def _files_in_use(folder: str) -> dict[str, bool]:
    """Return each file that bears on the workspace, and whether it is the project's."""
    root = find_root(folder)
    projects = [first_existing(each, PROJECT_FILES) for each in (root, *_nested_folders(root))]
    ignore_files = [os.path.join(os.path.dirname(path), name) for path in projects for name in IGNORE_FILES]
    paths = [*projects, *ignore_files, _global_file(), *Folders.from_environment().settings_files]
    return {_shown(path): path in projects for path in paths if os.path.lexists(path)}


def _nested_folders(root: str) -> list[str]:
    """Return the folders under `root` that have a project modes file which Git does not ignore."""
    try:
        listing = project_files(root, [f":(glob)*/**/{name}" for name in PROJECT_FILES])
    except Refusal:
        warn("Finding nested modes files needs Git.")
        return []
    if listing.is_partial:
        warn("The search for nested modes files was cut short. Name any that it missed.")
    return [os.path.normpath(os.path.join(root, os.path.dirname(path))) for path in listing.paths]


def _global_file() -> str:
    folders, tables = Folders.from_environment(), []
    for path in folders.settings_files:
        with suppress(OSError):
            tables.append(check_settings(decode(read_input(path)).text).table)
    return first_existing("", global_candidates(folders, Settings.from_tables(*tables)))


def _shown(path: str) -> str:
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def _check(path: str, root: str, *, is_project: bool, fix: bool) -> CheckedFile:
    content = read_input(path)
    if os.path.basename(path) in (SETTINGS_FILE, POLICY_FILE):
        settings = check_settings(decode(content).text)
        modes = [*_modes_in(first_existing(root, PROJECT_FILES)), *_modes_beneath()]
        return CheckedFile(
            path, settings.text, _by_place(*settings.problems, *unknown_modes(settings, modes))
        )
    if os.path.basename(path) in IGNORE_FILES:
        text = decode(content).text
        return CheckedFile(path, text, list(ignore_file_problems(text)))
    fixes: list[Applied] = []
    if fix and len(content) <= limits.FILE_BYTES:
        content, fixes = _fixed(path, content, is_project=is_project)
    report = checker().check_bytes(content, is_project=is_project)
    is_global = os.path.realpath(path) == os.path.realpath(_global_file())
    report = resolved(report) if is_global else resolved(report, _parent_beneath)
    problems = _by_place(*report.problems, *_in_surroundings(report, neighbours_of(path)))
    return CheckedFile(path, report.text, problems, report, fixes)


def _in_surroundings(report: Report, neighbours: Neighbours) -> Iterator[Problem]:
    yield from surroundings.shadowed_file(report, neighbours)
    yield from surroundings.orphan_rules(report, neighbours.rules_paths, _is_global)
    yield from surroundings.unknown_default(report, _modes_beneath)
    with closing(Matcher()) as matcher:
        yield from failed_examples(report, neighbours, matcher.matches)


def _by_place(*problems: Problem) -> list[Problem]:
    return sorted(problems, key=lambda problem: problem.span)


def _fixed(path: str, content: bytes, *, is_project: bool) -> tuple[bytes, list[Applied]]:
    """Fix the file, and list each fix. Returns what the file now holds."""
    shown, decoded = one_line(path, 500), decode(content)
    if decoded.is_binary or not decoded.encoding.startswith("utf-"):
        warn(f"{shown} is not fixed: its encoding is only a guess. Save it as UTF-8 first.")
        return content, []
    text, fixes = fix_all(decoded.text, partial(checker().check, is_project=is_project))
    if decoded.encoding != UTF_8:
        fixes.insert(0, Applied("encoding", 1, "Save it as UTF-8", grants=[]))
    if not fixes:
        return content, []
    saving.replace(path, text.encode(), expected=content)
    warn(f"Fixed {shown}:")
    for fix in fixes:
        warn(f"  line {fix.line}: {one_line(fix.title)} [{fix.code}]")
        for grant in fix.grants:
            warn(f"    grants more: {grant}")
    return text.encode(), fixes


def _is_global(slug: str) -> bool:
    return any(mode.slug == slug for mode in _global_modes())


def _modes_beneath() -> list[Mode]:
    return [*_global_modes(), *BUILTINS.values()]


def _parent_beneath(slug: str) -> Mode | None:
    return next((mode for mode in _modes_beneath() if mode.slug == slug), None)


@cache
def _global_modes() -> list[Mode]:
    return _modes_in(_global_file())


def _modes_in(path: str) -> list[Mode]:
    """Return a file's modes. One that has an error is there by its slug."""
    try:
        entries = resolved(checker().check_bytes(read_input(path))).entries
    except OSError:
        return []
    return [entry.mode or broken(entry.slug) for entry in entries if entry.slug]

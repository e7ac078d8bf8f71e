"""Holding what has changed since a revision to a mode, as that revision defines it."""

import posixpath
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from lsp_server.catalog.last_good import ignored_by
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.inheritance import resolved
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.report import Report
from lsp_server.diagnostics.spelling import did_you_mean, nearest_mode
from lsp_server.diagnostics.wildcards import regex_of
from lsp_server.enforcement.context import linked_settings
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.deny import IGNORE_FILES, UNREADABLE, DenySource
from lsp_server.model.modes import PROJECT_FILES, Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.policy.by_name import ROOT, context_by_name
from lsp_server.policy.calls import Context, change_of
from lsp_server.policy.decide import decide_under
from lsp_server.policy.protected import is_protected
from lsp_server.syntax.tree import Span
from lsp_server.system.paths import below
from lsp_server.system.revisions import Revision
from lsp_server.workspace.workspace import Workspace


class _ModesFile(NamedTuple):
    folder: str  # under `ROOT`, which stands for the checkout's top
    name: str
    report: Report


def problems_since(
    revision: Revision, workspace: Workspace, slugs: Sequence[str]
) -> dict[str, list[Problem]]:
    """Return each changed path, from the checkout's top, with what is wrong with changing it."""
    folders = _folders_upward(below(workspace.root, revision.top) or "")
    files = [file for folder in folders if (file := _modes_file(revision, folder))]
    modes = [_mode(slug, files, workspace) for slug in slugs]
    shared = workspace.state().deny_sources
    denies = [*(source for source in shared if source.root is None), *_denies(revision, folders, files)]
    start = files[0].folder if files else ROOT
    context = context_by_name(denies, regex_of, workspace.process.matcher.matches, start)
    # A modes file may be a link, and then the file that it leads to sets what agents may do.
    linked = (below(path, revision.top) for path in linked_settings(workspace.state()))
    context = context._replace(own_paths=tuple(f"{ROOT}/{path}" for path in linked if path))
    changes = sorted(revision.changes().items())
    return {path: list(_problems(f"{ROOT}/{path}", how, modes, context)) for path, how in changes}


def _problems(path: str, how: str, modes: Sequence[Mode], context: Context) -> Iterator[Problem]:
    """Yield what is wrong with a change. It passes if any of the modes allows it."""
    name = posixpath.relpath(path, context.workspace)
    if name.startswith("~"):  # it is only a name
        name = f"./{name}"
    decided = [
        decide_under([mode], change_of(name, [mode], is_deletion=how == "D"), context) for mode in modes
    ]
    if all(each.decision == "deny" for each in decided):
        reasons = " ".join(dict.fromkeys(each.reason for each in decided))
        yield Problem("mode-breach", Span(0, 0), reasons.removesuffix("."))
    if is_protected(name, context):
        yield Problem(
            "protected-file", Span(0, 0), f"{quoted(name)} sets what agents may do, and has changed"
        )


def _folders_upward(folder: str) -> list[str]:
    """Return a folder of the checkout and those above it, each as a prefix for its files."""
    names = folder.split("/") if folder else []
    return ["".join(f"{name}/" for name in names[:depth]) for depth in range(len(names), -1, -1)]


def _under_root(folder: str) -> str:
    return f"{ROOT}/{folder}".rstrip("/")


def _modes_file(revision: Revision, folder: str) -> _ModesFile | None:
    for name in PROJECT_FILES:
        if (content := revision.content(folder + name)) is not None:
            return _ModesFile(_under_root(folder), name, checker().check_bytes(content))
    return None


def _mode(slug: str, files: list[_ModesFile], workspace: Workspace) -> Mode:
    """Find a mode in the revision's files, or else among the user's own. An error that could hide it is a refusal."""
    for folder, name, checked in files:
        report = resolved(checked, workspace.state().catalog.parent_beneath)
        entry = next((each for each in report.entries if each.slug == slug), None)
        hiding = [each.error for each in report.entries if each.slug is None]
        if report.deny is None:
            hiding += [problem for problem in report.problems if problem.invalidates]
        if error := report.failure or next(filter(None, [entry and entry.error, *hiding]), None):
            line = report.text.count("\n", 0, error.span.start) + 1
            raise Refusal("file-broken", f"In the base, {name} has an error on line {line}: {error.summary}")
        if entry and entry.mode:
            return entry.mode._replace(source="project", path=f"{folder}/{name}")
    mode = next(
        (each for each in workspace.state().catalog.definitions(slug) if each.source != "project"), None
    )
    if mode is None:
        known = [*(each for file in files for each in file.report.modes), *BUILTINS.values()]
        advice = did_you_mean(nearest_mode(slug, known)) or "."
        raise Refusal(
            "unknown-mode",
            f"The base has no mode {quoted(slug)}, and it is neither global nor built in{advice}",
        )
    if mode.path and (mode.unavailable or mode.stale):
        raise Refusal(
            "file-broken", f"The global mode {quoted(slug)} has an error: `agent-modes check` shows it."
        )
    return mode._replace(path=None)


def _denies(revision: Revision, folders: list[str], files: list[_ModesFile]) -> Iterator[DenySource]:
    for folder, name, report in files:
        yield DenySource(report.deny or UNREADABLE, f"{folder}/{name}", folder)
    for folder, name in product(folders, IGNORE_FILES):
        if (content := revision.content(folder + name)) is not None:
            yield DenySource(
                ignored_by(content) or UNREADABLE, folder + name, _under_root(folder), "ignore file"
            )

"""Asking before what cannot be undone."""

import posixpath
from collections.abc import Iterable

from lsp_server.model.words import quoted
from lsp_server.policy.calls import Context, Decision, relative
from lsp_server.policy.case import Case

# How far below a folder a checkout is looked for. Deeper in a project, one is a tool's download.
_LEVELS_IN_PROJECT, _LEVELS_ELSEWHERE = 1, 3
_FOLDERS_A_LEVEL = 2_000


def destructive(case: Case) -> Decision | None:
    if reason := _removal(case) or _lost_history(case):
        return case.rule("ask", "destructive", f"{reason} The user must approve this.", mandatory=True)
    return None


def _lost_history(case: Case) -> str | None:
    if case.script is None or case.mode.edits_freely:
        return None
    step = case.script.under(case.mode).first_destroying_history()
    return step and f"{case.title} limits edits, and {quoted(step.text)} rewrites or drops Git's history."


def _removal(case: Case) -> str | None:
    removed: Iterable[str] = ()
    if case.script:
        removed = case.script.emptied()
    elif case.tool == "delete_file":
        removed = case.edited
    for path in removed:
        location = case.context.locate(path)
        # Removing a symlink leaves what it leads to, unless a `/` follows it.
        if location is None or (_is_link(location.written, case.context) and not path.endswith("/")):
            continue
        if lost := _lost_with(location.real, case.context):
            return f"Removing all of {quoted(path)} would destroy {lost}."
    return None


def _is_link(path: str, context: Context) -> bool:
    folder, name = posixpath.split(path)
    return context.disk.kind_of(path) == "folder" and name in context.disk.entries(folder).links


def _lost_with(folder: str, context: Context) -> str | None:
    if context.disk.kind_of(folder) != "folder":
        return None
    if relative(f"{context.home}/", folder) is not None:
        return "the home folder"
    if relative(f"{context.workspace}/", folder) is not None:
        return "the project"
    checkout = _checkout_in(folder, context)
    return checkout and f"the Git checkout {quoted(checkout)}"


def _checkout_in(top: str, context: Context) -> str | None:
    """Return a checkout at or near the top of a folder. A clone in the temporary folder is scratch."""
    levels = _LEVELS_IN_PROJECT if relative(top, context.workspace) else _LEVELS_ELSEWHERE
    folders = [top]
    for level in range(levels + 1):
        for folder in folders:
            kind = context.disk.kind_of(f"{folder}/.git")
            if kind == "file" or (kind == "folder" and not context.is_temporary(folder)):
                return folder
        if level < levels:
            folders = [f"{each}/{name}" for each in folders for name in context.disk.entries(each).folders]
            del folders[_FOLDERS_A_LEVEL:]
    return None

"""Checking a call against what a mode may edit."""

import posixpath
import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from lsp_server.model.grants import restriction
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Context, Decision, MatchTimeout
from lsp_server.policy.case import Case
from lsp_server.policy.confinement import scratch
from lsp_server.policy.touched import Touched

_WORDS_TRIED = 20


def file_restricted(case: Case) -> Decision | None:
    if not (case.mode.edits and case.mode.file_regex):
        return None
    return _first_violation(case, f"{case.title} may edit {restriction(case.mode, 'edit')}")


def writes_without_edit(case: Case) -> Decision | None:
    return None if case.mode.edits else _first_violation(case, f"{case.title} may edit no file")


def _first_violation(case: Case, limit: str) -> Decision | None:
    if case.group == "mcp":  # nobody knows what a server does with a path, so the user is asked instead
        return None
    if case.group == "edit" and not case.edited:
        return case.deny_by_limit("file-restricted", "edit", f"{limit}, and the call names no path.")
    is_built = _build_output(case)
    for each in case.changed():
        try:
            fault = _fault(case, each, is_built)
        except MatchTimeout:
            reason = f"{limit}, and that pattern took too long to test against {quoted(each.path)}."
            return case.rule("deny", "regex-timeout", reason)
        if fault:
            reason = f"{limit}, and {fault}."
            if each.step and each.step != each.path:
                reason += f" The step is {quoted(each.step)}."
            return case.deny_by_limit("file-restricted", "edit", reason)
    return None


def _fault(case: Case, changed: Touched, is_built: Callable[[str], bool]) -> str | None:
    context, pattern, path = case.context, case.mode.file_regex, quoted(changed.path)
    if changed.location is None:
        # The kernel will judge each write. But Git is let write whatever a step that passes here may.
        if (
            context.is_confined
            and case.script
            and not re.search(r"\bgit\b", changed.step or case.script.text)
        ):
            return None
        is_named = changed.step is None or changed.path in changed.step
        return f"{path} cannot be resolved" if is_named else "cannot tell which files would change"
    if context.is_temporary(changed.location.real):
        return None
    if case.script and case.mode.has_tool("execute_command") and is_built(changed.location.real):
        return None
    if not (case.mode.edits and pattern):
        return f"{path} would be changed"
    if not (inside := context.in_project(changed.location.real, case.mode)):
        return f"{path} is outside the workspace"
    if context.matches(pattern, inside) or (
        changed.is_folder and could_hold_a_match(inside, pattern, context)
    ):
        return None
    leads = "" if changed.path.rstrip("/").endswith(inside) else f" (that is, {quoted(inside)})"
    return f"{path}{leads} does not match"


def _build_output(case: Case) -> Callable[[str], bool]:
    """Return a test of whether a real path is a tool's own, is ignored by Git, and is not tracked."""
    context = case.context

    @cache
    def is_ignored(path: str, is_folder: bool) -> bool:
        from lsp_server.policy.search.ignore_files import (
            git_ignores,  # slow to import, and an edit has no use for it
        )

        folder, name = posixpath.split(path)
        if not git_ignores(context)(path, is_folder):
            return False
        return not context.tracked(path) if is_folder else name not in context.tracked(folder)

    def is_built(path: str) -> bool:
        names = (context.in_project(path, case.mode) or "").split("/")
        for at, name in enumerate(names):
            top = path.removesuffix("".join(f"/{each}" for each in names[at + 1 :]))
            if (scratch.is_built(name) or scratch.is_installed(name)) and context.disk.kind_of(top) != "file":
                return is_ignored(top, True)
        return scratch.is_cache_file(names[-1]) and is_ignored(path, False)

    return is_built


def could_hold_a_match(folder: str, pattern: str, context: Context) -> bool:
    """Whether a folder is within a limit on files. This tries names that are made of the pattern's own words."""
    if "^" not in pattern.replace("[^", ""):  # it can match at any depth
        return True
    words = re.findall(r"(?<!\\)\w+", pattern)[:_WORDS_TRIED]
    names = ["a"]
    for word in words:
        names += [f"a.{word}", f"{word}/a"]
    for one, two in pairwise(words):
        names += [f"a.{one}.{two}", f"{one}a.{two}", f"{one}/a.{two}"]
    return any(context.matches(pattern, f"{folder}/{name}") for name in names)

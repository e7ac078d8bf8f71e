"""Holding a call to the `deny` lists: the mode's own, and those for every mode."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from lsp_server.model.deny import Deny, DenyKey, DenySource
from lsp_server.model.modes import Mode
from lsp_server.model.words import one_line, quoted
from lsp_server.policy import shell, touched
from lsp_server.policy.calls import Context, Decision, Location, MatchTimeout, describe, relative
from lsp_server.policy.case import Case
from lsp_server.policy.patterns import FilePatterns, closing_tool
from lsp_server.policy.touched import Touched


class _Breach(NamedTuple):
    act: str  # as in `Reading ".env"`
    key: DenyKey
    pattern: str | None  # None if the call might match any


def denied(case: Case) -> Decision | None:
    if case.group in ("modes", "browser"):
        return None
    subject = _Subject(case)
    for source in (*case.context.deny_sources, *own_source(case.mode)):
        try:
            reason, pattern = _reason(subject, source)
        except MatchTimeout:
            file, pattern = _file_of(source, case.context), None
            reason = f"A pattern in {file} took too long to test against this call."
        if reason:
            scope = f"mode {quoted(case.mode.slug)}" if source.holder == "mode" else "every mode"
            decision = case.rule("deny", "denied", f"{reason} That holds in {scope}.")
            return decision._replace(denied_by=source, pattern=pattern)
    return None


def own_source(mode: Mode) -> list[DenySource]:
    if mode.deny == Deny():
        return []
    file = (mode.path or "").replace("\\", "/")
    return [
        DenySource(mode.deny, file, posixpath.dirname(file) if mode.source == "project" else None, "mode")
    ]


class _Subject:
    """A call, with what it touches. That is looked up once, and only if a list needs it."""

    def __init__(self, case: Case) -> None:
        self.case = case

    @cached_property
    def read(self) -> list[Touched]:
        return list(touched.read(self.case))

    @cached_property
    def changed(self) -> list[Touched]:
        return list(touched.changed(self.case))


def _reason(subject: _Subject, source: DenySource) -> tuple[str | None, str | None]:
    """Return why a list denies a call, and by which pattern."""
    file = _file_of(source, subject.case.context)
    if source.deny.is_unreadable:
        return f"What {file} denies cannot be read, so all is denied until the user mends that file.", None
    breach = next(_breaches(subject, source), None)
    if breach is None:
        return None, None
    place = file if source.holder == "ignore file" else f"deny.{breach.key} in {file}"
    if breach.pattern is None:
        return f"{breach.act} cannot be checked against {place}.", None
    return f"{breach.act} is denied by {quoted(breach.pattern)}, from {place}.", breach.pattern


def _breaches(subject: _Subject, source: DenySource) -> Iterator[_Breach]:
    case, deny = subject.case, source.deny
    if deny.command and case.script:
        if unresolved := shell.first_unresolved(case.script):
            yield _Breach(f"What {quoted(unresolved)} runs", "command", None)
        if found := shell.first_closed(case.script, deny.command, case.context.branches):
            yield _Breach(f"Running {quoted(found.step.text)}{found.doubt}", "command", found.entry)
    if deny.mcp and case.group == "mcp":
        tool = (
            case.call.mcp_tool if case.tool == "use_mcp_tool" else ""
        )  # a resource is closed with its server
        if pattern := closing_tool(deny.mcp, case.call.server, tool):
            yield _Breach(f"Calling {describe(case.call)}", "mcp", pattern)
    if deny.read:
        yield from _closed("Changing", subject.changed, "read", source, case)
        yield from _closed("Reading", subject.read, "read", source, case)
    if deny.edit:
        yield from _closed("Changing", subject.changed, "edit", source, case)
        if any(each.location is None for each in subject.changed):  # as in `find migrations -delete`
            yield from _closed("A command that may change", subject.read, "edit", source, case)


class ClosedFiles:
    """One list of file patterns, applied to absolute paths. A folder's path ends in `/`."""

    def __init__(self, source: DenySource, key: DenyKey, context: Context) -> None:
        listed = source.deny.under(key)
        self._source, self._context = source, context
        self._every = FilePatterns(listed, context.regex_of, context.matches)
        self._from_home = FilePatterns(
            [each for each in listed if "~/" in each[:3]], context.regex_of, context.matches
        )

    def closing(self, path: str) -> str | None:
        """Return the pattern that closes a path."""
        return next(filter(None, (patterns.closing(name) for patterns, name in self._views(path))), None)

    def among(self, folder: str, names: Sequence[str]) -> Iterator[str]:
        """Yield those of a folder's entries that are closed."""
        for patterns, sample in self._views(posixpath.join(folder, "_")):
            yield from (name for name in names if patterns.closing(sample[:-1] + name))

    def _views(self, path: str) -> Iterator[tuple[FilePatterns, str]]:
        """Yield each name by which a path is known, with the patterns that are tried on it."""
        names = self._context.names_under(self._source.root, path)
        yield from ((self._every, name) for name in names)
        # An ignore file speaks of its project alone. Its `tmp/` does not mean the system's.
        beyond = self._from_home if names or self._source.holder == "ignore file" else self._every
        if not beyond.is_empty:
            yield beyond, _full_name(path, self._context)


def _closed(
    verb: str, files: list[Touched], key: DenyKey, source: DenySource, case: Case
) -> Iterator[_Breach]:
    closed = ClosedFiles(source, key, case.context)
    if verb == "Changing" and case.group == "edit" and not files:
        yield _Breach("An edit that names no path", key, None)
    for file in files:
        act = f"{verb} {quoted(file.path)}"
        if file.location is None and not case.script:
            yield _Breach(act, key, None)
        for form in _forms(file, case.context):
            if pattern := closed.closing(form):
                yield _Breach(act, key, pattern)


def _forms(file: Touched, context: Context) -> list[str]:
    """Return the path as it is written, and with symlinks followed. Where it leads nowhere, its last name counts."""
    unresolved = posixpath.join(context.workspace, "_", posixpath.basename(file.path))
    location = file.location or Location(unresolved, unresolved)
    return [form.rstrip("/") + "/" * file.is_folder for form in dict.fromkeys(location)]


def _full_name(path: str, context: Context) -> str:
    in_home = relative(path, context.home)
    return path.lstrip("/") if in_home is None else f"~/{in_home}"


def _file_of(source: DenySource, context: Context) -> str:
    return one_line(relative(source.file, context.workspace) or source.file, 300)

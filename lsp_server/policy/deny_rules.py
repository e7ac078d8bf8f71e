"""Checking a call against the `deny` and `ask` lists: the mode's own, and those for every mode."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lsp_server.model.deny import IGNORE_FILES, Deny, DenyKey, DenySource
from lsp_server.model.modes import Mode
from lsp_server.model.words import one_line, quoted
from lsp_server.policy.calls import Context, Decision, Location, MatchTimeout, describe, relative
from lsp_server.policy.case import Case
from lsp_server.policy.patterns import DeniedFiles, entry_denying_tool
from lsp_server.policy.touched import Touched

_Kind = Literal["deny", "ask"]
_VERBS = {"deny": "is denied by", "ask": "needs the user's approval by"}


class _Violation(NamedTuple):
    act: str  # as in `Reading ".env"`
    key: DenyKey
    pattern: str | None  # None if the call might match any


class _Match(NamedTuple):
    source: DenySource
    pattern: str | None
    reason: str
    advice: str = ""  # if it is a search that matches


def denied(case: Case) -> Decision | None:
    match = _first_match(case, _sources(case), "deny")
    if match is None:
        return None
    source, pattern, reason, advice = match
    return case.rule("deny", "denied", reason)._replace(
        denied_by=source, pattern=pattern, visited=_visited(source), is_for_search=bool(advice)
    )


def with_asks(decision: Decision, case: Case) -> Decision:
    """Make a call that is not denied a mandatory ask, if an `ask` list matches it."""
    sources = [source._replace(deny=source.deny.ask) for source in _sources(case) if source.deny.ask]
    match = _first_match(case, sources, "ask")
    if match is None:
        return decision
    if decision.decision == "ask" and decision.rule != "needs-approval":
        return decision._replace(reason=f"{decision.reason} {match.reason}")
    return case.rule("ask", "asked", match.reason, mandatory=True)._replace(visited=_visited(match.source))


def _sources(case: Case) -> Sequence[DenySource]:
    if case.group in ("modes", "browser") and not case.call.mentioned:
        return ()
    return (*case.context.deny_sources, *own_source(case.mode))


def _visited(source: DenySource) -> str | None:
    return source.root if source.holder == "other workspace" else None


def _first_match(case: Case, sources: Sequence[DenySource], kind: _Kind) -> _Match | None:
    named = (_match_in(source, case, kind) for source in sources)
    match = next(filter(None, named), None) or _match_of_search(case, sources, kind)
    if match is None:
        return None
    scope = f"mode {quoted(case.mode.slug)}" if match.source.holder == "mode" else "every mode"
    return match._replace(reason=f"{match.reason} That applies in {scope}. {match.advice}".rstrip())


def _match_of_search(case: Case, sources: Sequence[DenySource], kind: _Kind) -> _Match | None:
    sources = [source for source in sources if source.deny.read]
    if not (sources and (case.call.search or case.script)):
        return None
    from lsp_server.policy.search import leaks  # slow to import, and a read or an edit has no use for it

    try:
        leak = leaks.first_leak(case, sources)
    except MatchTimeout:
        return _Match(
            sources[0], None, f"A pattern of {kind}.read took too long to test against this search."
        )
    if leak is None:
        return None
    source, pattern, path = leak.first.source, leak.first.pattern, leak.first.entry.path.removeprefix("./")
    limit = f"{_VERBS[kind]} {quoted(pattern)}, from {_place_of(source, f'{kind}.read', case.context)}"
    return _Match(source, pattern, f"{leak.subject} would read {quoted(path)}, which {limit}.", leak.advice)


def own_source(mode: Mode) -> list[DenySource]:
    """Return a mode's own `deny`, if it has one."""
    if mode.deny == Deny():
        return []
    file = (mode.path or "").replace("\\", "/")
    root = posixpath.dirname(file) if mode.source == "project" else None
    return [DenySource(mode.deny, file, root, "mode")]


def _match_in(source: DenySource, case: Case, kind: _Kind) -> _Match | None:
    file = _file_of(source, case.context)
    if source.deny.is_unreadable:
        reason = f"What {file} denies cannot be read, so all is denied until the user fixes that file."
        return _Match(source, None, reason)
    try:
        violation = next(_violations(case, source), None)
    except MatchTimeout:
        return _Match(source, None, f"A pattern in {file} took too long to test against this call.")
    if violation is None:
        return None
    act, key, pattern = violation
    place = _place_of(source, f"{kind}.{key}", case.context)
    if pattern is None:
        return _Match(source, None, f"{act} cannot be checked against {place}.")
    return _Match(source, pattern, f"{act} {_VERBS[kind]} {quoted(pattern)}, from {place}.")


def _violations(case: Case, source: DenySource) -> Iterator[_Violation]:
    deny = source.deny
    if deny.command and case.script:
        if unresolved := case.script.first_unresolved(deny.command):
            yield _Violation(f"What {quoted(unresolved)} runs", "command", None)
        if found := case.script.first_in_deny_list(deny.command):
            yield _Violation(f"Running {quoted(found.step.text)}{found.doubt}", "command", found.entry)
    if deny.mcp and case.group == "mcp":
        # A resource is denied along with its server.
        tool = case.call.mcp_tool if case.tool == "use_mcp_tool" else ""
        if pattern := entry_denying_tool(deny.mcp, case.call.server, tool):
            yield _Violation(f"To {describe(case.call)}", "mcp", pattern)
    if deny.read:
        yield from _denied_among("Changing", case.all_changed, "read", source, case)
        yield from _denied_among("Reading", case.all_read, "read", source, case)
    if deny.edit:
        yield from _denied_among("Changing", case.all_changed, "edit", source, case)
        if any(each.location is None for each in case.all_changed):  # as in `find migrations -delete`
            yield from _denied_among("A command that may change", case.all_read, "edit", source, case)


def _denied_among(
    verb: str, files: list[Touched], key: DenyKey, source: DenySource, case: Case
) -> Iterator[_Violation]:
    denied_files = DeniedFiles(source, key, case.context)
    if verb == "Changing" and case.group == "edit" and not files:
        yield _Violation("An edit that names no path", key, None)
    for file in files:
        act = f"{verb} {quoted(file.path)}"
        if file.location is None and not (case.script or case.call.mentioned):
            yield _Violation(act, key, None)
        for form in _forms(file, case.context):
            if pattern := denied_files.entry_for(form):
                yield _Violation(act, key, pattern)


def _forms(file: Touched, context: Context) -> list[str]:
    """Return the path as it is written, and with symlinks followed. Where it leads nowhere, its last name counts."""
    unresolved = posixpath.join(context.workspace, "_", posixpath.basename(file.path))
    location = file.location or Location(unresolved, unresolved)
    ending = "/" if file.is_folder else ""
    return [form.rstrip("/") + ending for form in dict.fromkeys(location)]


def _place_of(source: DenySource, key: str, context: Context) -> str:
    file = _file_of(source, context)
    return file if posixpath.basename(source.file) in IGNORE_FILES else f"{key} in {file}"


def _file_of(source: DenySource, context: Context) -> str:
    return one_line(relative(source.file, context.workspace) or source.file, 300)

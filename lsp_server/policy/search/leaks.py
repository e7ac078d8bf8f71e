"""Whether a search, or another reader of whole folders, would open a denied file, and how it could leave that out."""

import posixpath
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsp_server.model.deny import DenySource, readings
from lsp_server.model.globs import escaped
from lsp_server.model.words import quoted
from lsp_server.policy import shell
from lsp_server.policy.calls import Context, ToolSearch, relative
from lsp_server.policy.case import Case
from lsp_server.policy.patterns import DeniedFiles
from lsp_server.policy.search.traversal import Hit, Traversal
from lsp_server.policy.shell.folders import joined
from lsp_server.policy.shell.programs.scanning import fits

_NAMED_AT_MOST = 8  # files that an exclusion names one by one
_EXCLUDED_AT_MOST = 40
_NARROW_IT = "Name the folders or files that you need instead."


class Leak(NamedTuple):
    subject: str  # what would read it
    first: Hit
    advice: str


class _Exclusion(NamedTuple):
    name: str  # both are wildcards
    path: str
    is_folder: bool


def first_leak(case: Case, sources: Sequence[DenySource]) -> Leak | None:
    """Find a step or a tool that would open what `deny.read` denies in one of `sources`."""
    context, search = case.context, case.call.search
    lists = [DeniedFiles(source, "read", context) for source in sources]
    if search and (found := _of_tool(search, search.globs, lists, context)):
        # The exclusion takes the place of the tool's own globs, so it must cover what those left out.
        wider = _of_tool(search, (), lists, context) if search.globs else []
        return Leak("This search", _strictest(found), _tool_advice(search, found + wider))
    if case.script:
        for scan, step in shell.scans(case.script.syntax, context.exists):
            if found := _hits(scan, lists, context):
                return Leak(quoted(step.text), _strictest(found), _advice(scan, step, found))
    return None


def _of_tool(
    search: ToolSearch, globs: Sequence[str], lists: Sequence[DeniedFiles], context: Context
) -> list[Hit]:
    arguments = [*search.options, *(f"--glob={glob}" for glob in globs), "--regexp=", "--", "."]
    scan = shell.ripgrep([shell.Word(text) for text in arguments])
    assert scan
    folders = [shell.Word(folder) for folder in search.folders or ["."]]
    scans = [scan._replace(folder=word) for word in folders]
    if search.folders and any("/" in glob.removeprefix("**/") for glob in globs):
        scans.append(scan._replace(starts=folders))  # for some agents, a glob starts from the project
    return [hit for each in scans for hit in _hits(each, lists, context)]


def _hits(scan: shell.Scan, lists: Sequence[DeniedFiles], context: Context) -> list[Hit]:
    if scan.counterpart:
        scan = scan._replace(counterpart=joined(scan.folder.text, scan.counterpart))
    found = [
        hit
        for start, real in _starts(scan, context)
        for hit in Traversal(scan, start, real, lists, context).hits()
    ]
    if context.is_confined and not scan.from_history:
        return [hit for hit in found if not relative(hit.real, context.workspace)]
    return found


def _starts(scan: shell.Scan, context: Context) -> Iterator[tuple[str, str]]:
    """Yield each folder that is scanned: as the program is given it, and its real path."""
    folder = "" if scan.folder.text == "." else scan.folder.text
    for word in scan.starts:
        whole = joined(folder, word.text)
        for path in context.disk.expand(whole) if word.wildcard else [whole]:
            location = context.locate(path)
            if location and context.disk.kind_of(location.real) == "folder":
                given = path if whole == word.text else path.removeprefix(posixpath.join(folder, ""))
                yield given, location.real


def _strictest(found: Sequence[Hit]) -> Hit:
    """Return the hit to name: one of the system's policy if there is any, since no exception lifts that."""
    return min(found, key=lambda hit: hit.source.holder != "policy")


def _advice(scan: shell.Scan, step: shell.Step, found: Sequence[Hit]) -> str:
    exclusions = _exclusions(found)
    if scan.excluding is None or not exclusions:
        return _NARROW_IT
    words = dict.fromkeys(shlex.join(scan.excluding(*each)) for each in exclusions)
    return f"To leave out what is denied, give {step.program} this {scan.place}: `{' '.join(words)}`"


def _tool_advice(search: ToolSearch, found: Sequence[Hit]) -> str:
    names = list(dict.fromkeys(each.name for each in _exclusions(found)))
    if not (search.exclusion_key and names) or any(" " in name or "," in name for name in names):
        return _NARROW_IT
    glob = f"{{{','.join(names)}}}" if names[1:] else names[0]
    return f"To leave out what is denied, set {search.exclusion_key} to `!{glob}`"


def _exclusions(found: Sequence[Hit]) -> list[_Exclusion]:
    """Return what leaves out all that was found, or nothing if that cannot be said briefly."""
    if any(hit.entry.depth == 0 for hit in found):
        return []
    exclusions = dict.fromkeys(_exactly(hit.entry) for hit in found)
    if len(exclusions) > _NAMED_AT_MOST:
        exclusions = dict.fromkeys(map(_by_pattern, found))
    return list(exclusions) if len(exclusions) <= _EXCLUDED_AT_MOST else []


def _exactly(entry: shell.Visited) -> _Exclusion:
    return _Exclusion(escaped(entry.name), escaped(entry.plain_path), entry.is_folder)


def _by_pattern(hit: Hit) -> _Exclusion:
    """Return an exclusion by the pattern that denies an entry or, for `secrets/*`, by its folder."""
    entry = hit.entry
    for pattern in readings(hit.pattern):
        name = posixpath.basename(pattern.rstrip("/"))
        if not name.strip("*") and entry.depth > 1:
            return _exactly(shell.Visited(posixpath.dirname(entry.path), True, entry.depth - 1))
        if name.strip("*") and fits(name, entry.name):
            return _Exclusion(name, f"*{name.lstrip('*')}", entry.is_folder)
    return _exactly(entry)

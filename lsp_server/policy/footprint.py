"""Where on the disk a call goes, so that the limits of each workspace there can be found."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from lsp_server.model import limits
from lsp_server.policy import shell, touched
from lsp_server.policy.calls import Context, TooManyFiles
from lsp_server.policy.case import Case
from lsp_server.policy.shell.folders import entered, joined, with_folders
from lsp_server.policy.shell.programs.git import GitCall


class Footprint(NamedTuple):
    """All paths are real. No folder is looked into."""

    named: set[str]
    searched: set[str]  # the folders that it may go through whole
    worked_in: set[str]  # the folders in which it runs a program that may do more than read


def footprint(parts: Sequence[Case]) -> Footprint:
    total = Footprint(set(), set(), set())
    for case in parts:
        for paths, more in zip(total, _footprint(case), strict=True):
            paths.update(more)
    return total


def _footprint(case: Case) -> Footprint:
    call, context, script = case.call, case.context, case.script
    named, searched, worked_in = [*call.paths, *call.mentioned], list[str](), list[str]()
    if case.tool == "read_file":
        named += [each for path in call.paths if "*" in path for each in _expanded(path, context)]
    if call.search:
        searched += call.search.folders or ["."]
    if case.tool == "delete_file":
        searched += call.paths
    if script:
        for mention in shell.mentions(script):
            paths = _expanded(mention.path, context) if mention.wildcard else []
            named += [mention.path, *paths]
            if mention.is_path:
                searched += [mention.path, *paths]
        for scan, _ in shell.scans(script, lambda path: context.kind_at(path) is not None):
            searched += [joined(scan.folder.text, word.text) for word in scan.starts]
        searched += [word.text for word in shell.taken_whole(script, "cp", "mv", "rm")]
        worked_in += _working_folders(script, context)
    folders = {path for path in _real(searched, context) if context.disk.kind_of(path) == "folder"}
    return Footprint(_real(named[: limits.PATHS], context), folders, _real(worked_in, context))


def changed_paths(parts: Sequence[Case]) -> set[str]:
    """Return the files that a call evidently changes. If it does not say which, that is all that it names."""
    changed = [each for case in parts for each in touched.changed(case)]
    found = {each.location.real for each in changed if each.location}
    if any(each.location is None for each in changed):
        for each in chain.from_iterable(map(touched.read, parts)):
            if each.location:
                found.add(f"{each.location.real}/*" if each.is_folder else each.location.real)
    return found


def _working_folders(script: shell.Script, context: Context) -> Iterator[str]:
    if not script.parsed:
        yield "."
    readers = shell.Readers(context.settings.read_only_commands, has_web=True)
    for step, folders in with_folders(script.steps, lambda path: context.kind_at(path) == "folder"):
        if step.program and not readers.include(step):
            inner = GitCall.of(step.arguments).folders if step.program == "git" else []
            yield from (path or "." for folder in folders if (path := entered(folder, *inner)) is not None)


def _expanded(pattern: str, context: Context) -> list[str]:
    with suppress(TooManyFiles):  # the pattern's own folder is named all the same
        return context.disk.expand(pattern)
    return []


def _real(paths: Iterable[str], context: Context) -> set[str]:
    return {location.real for path in paths if (location := context.locate(path))}

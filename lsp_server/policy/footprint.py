"""Where on the disk a call goes, so that the limits of each workspace there can be found."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from lsp_server.model import limits
from lsp_server.policy.calls import Context, TooManyFiles
from lsp_server.policy.case import Case


class Footprint(NamedTuple):
    """All paths are real. No folder is looked into."""

    named: set[str]
    searched: set[str]  # the folders that it may go through whole
    worked_in: set[str]  # the folders in which it runs a program that may do more than read


def footprint(parts: Sequence[Case]) -> Footprint:
    total = Footprint(set(), set(), set())
    for case in parts:
        _add(case, total)
    return total


def _add(case: Case, total: Footprint) -> None:
    call, context, script = case.call, case.context, case.script
    named, searched = [*call.paths, *call.mentioned], list[str]()
    if case.tool == "read_file":
        named += [each for path in call.paths if "*" in path for each in _expanded(path, context)]
    if call.search:
        searched += call.search.folders or ["."]
    if case.tool == "delete_file":
        searched += call.paths
    if script:
        for mention in script.mentions:
            paths = _expanded(mention.path, context) if mention.wildcard else []
            named += [mention.path, *paths]
            if mention.is_path:
                searched += [mention.path, *paths]
        searched += [*script.searched_folders(), *script.taken_whole("cp", "mv", "rm")]
        total.worked_in.update(_real(script.working_folders(), context))
    total.named.update(_real(named[: limits.PATHS], context))
    total.searched.update(path for path in _real(searched, context) if context.disk.kind_of(path) == "folder")


def changed_paths(parts: Sequence[Case]) -> set[str]:
    """Return the files that a call evidently changes. If it does not say which, that is all that it names."""
    changed = [each for case in parts for each in case.all_changed]
    found = {each.location.real for each in changed if each.location}
    if any(each.location is None for each in changed):
        for each in chain.from_iterable(case.all_read for case in parts):
            if each.location:
                found.add(f"{each.location.real}/*" if each.is_folder else each.location.real)
    return found


def _expanded(pattern: str, context: Context) -> list[str]:
    with suppress(TooManyFiles):  # the pattern's own folder is named all the same
        return context.disk.expand(pattern)
    return []


def _real(paths: Iterable[str], context: Context) -> set[str]:
    return {location.real for path in paths if (location := context.locate(path))}

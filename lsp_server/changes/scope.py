"""Which files a call may change: those that it evidently does, and the checkouts in which it could change any."""

import os
import posixpath
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from lsp_server.enforcement.other_agents import stashes_for
from lsp_server.enforcement.request import Request
from lsp_server.model import limits
from lsp_server.policy.calls import TooManyFiles
from lsp_server.policy.case import Case
from lsp_server.policy.decide import parts_of
from lsp_server.policy.tree import GENERATED
from lsp_server.system import repository, working_tree
from lsp_server.system.paths import below, is_within, with_slashes


class Scope(NamedTuple):
    named: dict[str, list[str]]  # by their `top`
    scanned: list[str]
    is_edit: bool
    discards: bool
    unstashes: list[str]

    @property
    def files(self) -> list[str]:
        return [os.path.join(top, path) for top, paths in self.named.items() for path in paths]


def scope_of(request: Request) -> Scope | None:
    """Return None for a call that changes no file."""
    context = request.context
    cases = [Case.of(request.session.mode, part, context) for part in parts_of(request.call, context)]
    cases = list(filter(_may_write, cases))
    if not cases:
        return None
    finder = _Finder(request)
    for case in cases:
        finder.add(case)
    is_edit = all(case.group == "edit" and case.edited for case in cases)
    return Scope(finder.named(), sorted(finder.scanned), is_edit, finder.discards, finder.unstashes)


def _may_write(case: Case) -> bool:
    if case.script:
        return not (case.script.text and case.script.under(case.mode).is_read_only())
    return case.group in ("edit", None) or case.may_change_mentioned


class _Finder:
    def __init__(self, request: Request) -> None:
        self._context, self._root = request.context, request.state.root
        self._folders = request.state.process.folders
        self._top_of = cache(lambda folder: working_tree.top_of(folder, self._folders.home))
        self._files: set[str] = set()
        self.scanned: set[str] = set()
        self.discards = False
        self.unstashes: list[str] = []

    def add(self, case: Case) -> None:
        script, are_all_named = case.script, self._add_evident(case)
        if script and script.runs_any("git"):
            discarded = set(script.discarded(cache(repository.all_uncommitted)))
            self._files |= discarded
            self.discards |= bool(discarded)
            uses = (use for use in script.stash_uses() if use.action in ("apply", "pop", "branch"))
            self.unstashes += [stash.id for use in uses for stash in stashes_for(use)[:1]]
        is_explicit = script.is_explicit(with_reads=False) if script else case.group == "edit" and case.edited
        if not (is_explicit and are_all_named):
            for top in self._checkouts_for(case):
                self.scanned.update(working_tree.with_submodules(top))

    def named(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for file in sorted(self._files):
            top = self._top_of(os.path.dirname(file)) or self._root
            found.setdefault(top, []).append(below(file, top) or file)
        return found

    def _add_evident(self, case: Case) -> bool:
        """Add the files that a call names. Return False if some are left out, or cannot be told."""
        try:
            changed = list(islice(case.changed(), limits.PATHS + 1))
        except TooManyFiles:
            return False
        are_all_named = len(changed) <= limits.PATHS
        for path, location, is_folder, _ in changed:
            if location is None or (case.script and _is_build_output(path, case.script.text)):
                are_all_named = False
            elif not is_folder:
                self._files.update(filter(self._is_worth_keeping, _with_link(*location)))
        return are_all_named

    def _is_worth_keeping(self, file: str) -> bool:
        is_ours = is_within(file, self._folders.state) and not is_within(self._root, self._folders.state)
        return not (is_ours or file.startswith("/dev/") or self._context.is_temporary(file))

    def _checkouts_for(self, case: Case) -> set[str]:
        """Return those in which a call works or, if there are none, the workspace's."""
        folders = map(self._context.real_path, case.script.working_folders() if case.script else ())
        tops = {top for top in map(self._top_of, folders) if top and not self._context.is_temporary(top)}
        return tops or set(filter(None, [self._top_of(self._root)]))


def _is_build_output(path: str, command: str) -> bool:
    """Whether a file is only among the contents of a folder such as `node_modules`."""
    *folders, name = path.split("/")
    return not GENERATED.isdisjoint(folders) and name not in command


def _with_link(written: str, real: str) -> Iterator[str]:
    """Yield where a path leads and, if it names a symlink, the link itself."""
    yield real
    if written != real:
        folder, name = posixpath.split(written)
        yield with_slashes(os.path.join(os.path.realpath(folder), name))

"""A context in which paths count by their names alone, so that a decision is the same on every machine."""

import posixpath
from collections.abc import Callable, Sequence

from lsp_server.model.deny import DenySource
from lsp_server.model.modes import Mode
from lsp_server.model.settings import Settings
from lsp_server.policy.calls import Context, Disk, Location, relative
from lsp_server.policy.tree import EMPTY

# No folder of a real machine is meant by these.
ROOT = "/(project)"
_HOME = "/(home)"

# What a folder is taken to hold: a file for each kind of formatter.
_ANY_FILES = ("any.c", "any.go", "any.js", "any.py", "any.rs", "any.sh")


def context_by_name(
    deny_sources: Sequence[DenySource],
    regex_of: Callable[[str], str | None],
    matches: Callable[[str, str], bool],
    workspace: str = ROOT,
    folders: Sequence[str] = (),
) -> Context:
    """Return a context with default settings, where only `folders` exist. `workspace` is `ROOT`, or lies in it."""

    def locate(path: str) -> Location:
        if path == "~" or path.startswith("~/"):
            path = _HOME + path[1:]
        whole = posixpath.normpath(posixpath.join(workspace, path))
        return Location(whole, whole)

    def in_project(path: str, mode: Mode) -> str | None:
        return relative(path, posixpath.dirname(mode.path) if mode.path else workspace)

    def names_under(root: str | None, path: str) -> list[str]:
        name = relative(path, root or workspace)
        return [] if name is None else [name]

    real_folders = {locate(folder).real for folder in folders}
    disk = Disk(
        kind_of=lambda path: "folder" if path in real_folders else None,
        expand=lambda pattern: [],
        contents=lambda folder, is_skipped: iter(_ANY_FILES),
        entries=lambda folder: EMPTY,
        lines=lambda path: [],
    )
    return Context(
        settings=Settings.from_tables(),
        workspace=workspace,
        home=_HOME,
        own_paths=(),
        agents_paths=(),
        traces=f"{_HOME}/(traces)",
        locate=locate,
        in_project=in_project,
        root_holding=lambda path: ROOT if relative(path, ROOT) else None,
        names_under=names_under,
        is_temporary=lambda path: path.startswith("/tmp/"),
        disk=disk,
        deny_sources=tuple(deny_sources),
        regex_of=regex_of,
        matches=matches,
        find_mode=lambda slug: None,
        uncommitted=lambda folder: {},
        branches=lambda folder: (),
        tracked=lambda folder: (),
        can_confine=lambda: True,
        can_isolate=lambda: True,
    )

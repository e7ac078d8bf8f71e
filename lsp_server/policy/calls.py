"""What goes into a decision, and what comes out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from lsp_server.model import tools
from lsp_server.model.deny import DenySource
from lsp_server.model.modes import Mode
from lsp_server.model.rules import Rule, Verdict
from lsp_server.model.settings import Settings
from lsp_server.model.words import quoted
from lsp_server.policy.tree import Entries

GitState = Literal["changed", "staged", "untracked", "ignored"]

# Some files that have uncommitted changes, in the repository that holds a folder.
Uncommitted = Callable[[str], Mapping[str, GitState]]


SEARCH_OPTIONS = ("--hidden", "--glob=!.git")  # with which an agent's own search is taken to run


class ToolSearch(NamedTuple):
    """What an agent's own search of files' contents goes through, in ripgrep's terms."""

    folders: tuple[str, ...]  # none for the call's own
    options: tuple[str, ...]
    globs: tuple[str, ...]
    exclusion_key: str  # the key of its input that takes a glob with `!`, if it has one


class Call(NamedTuple):
    tool: str
    paths: tuple[str, ...] = ()
    command: str | None = None
    server: str | None = None
    target_mode: str | None = None
    folder: str = ""  # where relative paths start, if not at the workspace root
    mcp_tool: str | None = None
    can_be_wrapped: bool = True  # whoever runs the command can run it through `agent-modes confine`
    wraps_freely: bool = True  # and that leaves the meaning of the agent's own rules as it is
    makes_folders: bool = False  # an edit's paths name new folders, and no files
    texts: tuple[
        str, ...
    ] = ()  # of an edit: what it replaces and puts there, or its patch. Empty if not known
    # These two can lead to a denial, and never to a grant.
    mentioned: tuple[str, ...] = ()  # the paths among the arguments of an MCP tool, or of another opaque one
    search: ToolSearch | None = None


class Decision(NamedTuple):
    decision: Verdict
    rule: Rule
    reason: str
    mode: str
    mandatory: bool = False
    denied_by: DenySource | None = None
    pattern: str | None = None  # the entry of that list which matches
    confined: bool = False  # the command must be run through `agent-modes confine`
    may_run_unconfined: bool = False  # if the kernel then refuses
    excepted: tuple[str, ...] = ()  # the paths that the user has let a confined command write
    is_for_search: bool = False  # it denies a search for a file that the call does not name
    visited: str | None = None  # the root of another workspace, whose limits it is about

    def granted(self, rule: Rule, reason: str) -> "Decision":
        """Allow the call after all. If it was to be confined, it still is."""
        allowed = Decision("allow", rule, reason, self.mode, visited=self.visited)
        return allowed.confined_as(self)

    def confined_as(self, other: "Decision") -> "Decision":
        return self._replace(confined=other.confined, may_run_unconfined=other.may_run_unconfined)


class Location(NamedTuple):
    """Where a path leads. Both forms are absolute, use `/`, and hold no `..`."""

    written: str
    real: str  # with symlinks followed


class Branch(NamedTuple):
    name: str
    is_current: bool
    remote: str  # where a bare `git push` sends it
    remote_name: str  # and what it is called there


class MatchTimeout(Exception):
    """A pattern ran past its time limit."""


class TooManyFiles(Exception):
    """A folder or a wildcard stands for more files than one decision should take the time for."""


class Disk(NamedTuple):
    """What is on the disk. `expand` and `contents` may raise TooManyFiles."""

    kind_of: Callable[[str], Literal["file", "folder"] | None]  # of a real path
    expand: Callable[[str], list[str]]  # a path with wildcards, as a shell would
    # A real folder's files, and its empty folders with a `/`. The test picks inner folders to leave out.
    contents: Callable[[str, Callable[[str], bool]], Iterator[str]]
    entries: Callable[[str], Entries]  # of a real folder
    lines: Callable[[str], list[str]]  # of a small text file; none if it cannot be read


class Context(NamedTuple):
    """All that a decision needs from the world. Paths are real, absolute, and use `/`."""

    settings: Settings
    workspace: str
    home: str
    own_paths: tuple[str, ...]  # the files and folders that hold modes, settings and state
    agents_paths: tuple[str, ...]  # those outside a project that configure an agent
    traces: str  # the one folder among those that is meant for agents
    locate: Callable[[str], Location | None]
    # A real path as a mode's pattern sees it, or None if it is outside the project.
    in_project: Callable[[str, Mode], str | None]
    # The root of the project or worktree that a path is in, if any.
    root_holding: Callable[[str], str | None]
    # A path as patterns that start from some root see it: once for each checkout that holds it.
    names_under: Callable[[str | None, str], list[str]]
    is_temporary: Callable[[str], bool]
    disk: Disk
    deny_sources: tuple[DenySource, ...]  # those for every mode, the system's first
    regex_of: Callable[[str], str | None]  # for a pattern of `deny.read` or `deny.edit`
    matches: Callable[[str, str], bool]  # pattern, text; may raise MatchTimeout
    find_mode: Callable[[str], Mode | None]
    uncommitted: Uncommitted  # among the modes and settings files
    branches: Callable[[str], Sequence[Branch]]  # of the repository that holds a folder
    tracked: Callable[[str], Sequence[str]]  # Git's files below a real folder, relative to it
    can_confine: Callable[[], bool]  # on this system
    can_isolate: Callable[[], bool]  # a command from the network, too
    is_confined: bool = False  # the kernel will hold the command to the mode, and keep it from denied files

    def kind_at(self, path: str) -> Literal["file", "folder"] | None:
        """Return what is at a path, as a call names it."""
        location = self.locate(path)
        return location and self.disk.kind_of(location.real)

    def is_folder(self, path: str) -> bool:
        return self.kind_at(path) == "folder"

    def exists(self, path: str) -> bool:
        return self.kind_at(path) is not None

    def real_path(self, path: str) -> str:
        """Return where a path leads, or the path itself if it cannot be resolved."""
        location = self.locate(path)
        return location.real if location else path


def change_of(path: str, modes: Sequence[Mode], *, is_deletion: bool = False) -> Call:
    """Return the call by which an agent would change a file, under a mode and its ceilings."""
    if is_deletion:
        return Call("delete_file", (path,))
    writers = (tool for tool in tools.GROUPS["edit"] if tool != "delete_file")
    usable = (tool for tool in writers if all(mode.has_tool(tool) for mode in modes))
    return Call(next(usable, "write_to_file"), (path,))


def describe(call: Call) -> str:
    """Return what a call does, as in `edit "a.py"` or `run "npm test"`."""
    if call.command:
        return f"run {quoted(call.command)}"
    if call.target_mode:
        return f"start a task in {quoted(call.target_mode)}"
    if target := "/".join(filter(None, (call.server, call.mcp_tool))):
        return f"use {quoted(target)} through MCP"
    tool = call.tool if call.tool.isidentifier() and len(call.tool) < 80 else quoted(call.tool)
    if not call.paths:
        return f"use {tool}"
    more = f" and {len(call.paths) - 3} more" if len(call.paths) > 3 else ""
    verb = tools.verb_of(call.tool) or f"use {tool} on"
    return f"{verb} {', '.join(map(quoted, call.paths[:3]))}{more}"


def relative(path: str, folder: str) -> str | None:
    """Return `path` as seen from `folder`, or None if it is not inside."""
    prefix = folder.rstrip("/") + "/"
    return path.removeprefix(prefix) if path.startswith(prefix) else None

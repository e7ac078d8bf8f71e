"""What goes into a decision, and what comes out."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.model.rules import Rule, Verdict
from lsp_server.model.settings import Settings
from lsp_server.policy.shell import GitState


class Call(NamedTuple):
    tool: str
    paths: tuple[str, ...] = ()
    command: str | None = None
    server: str | None = None
    target_mode: str | None = None
    folder: str = ""  # where relative paths start, if not at the workspace root


class Decision(NamedTuple):
    decision: Verdict
    rule: Rule
    reason: str
    mode: str
    mandatory: bool = False


class Location(NamedTuple):
    """Where a path leads. Both forms are absolute, use `/`, and hold no `..`."""

    written: str
    real: str  # with symlinks followed


class MatchTimeout(Exception):
    """A pattern ran past its time limit."""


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
    matches: Callable[[str, str], bool]  # pattern, text; may raise MatchTimeout
    find_mode: Callable[[str], Mode | None]
    # The modes and settings files that have uncommitted changes, in the repository that holds a folder.
    uncommitted: Callable[[str], Mapping[str, GitState]]


def relative(path: str, folder: str) -> str | None:
    """`path` as seen from `folder`, or None if it is not inside."""
    prefix = folder.rstrip("/") + "/"
    return path.removeprefix(prefix) if path.startswith(prefix) else None

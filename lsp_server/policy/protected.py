"""The files that set an agent's permissions, which no mode may change without asking."""

from fnmatch import fnmatchcase
from itertools import pairwise, starmap

from lsp_server.agents import PROTECTED_NAMES
from lsp_server.model.deny import IGNORE_FILES
from lsp_server.model.modes import GLOBAL_FILES, PROJECT_FILES
from lsp_server.policy.calls import Context, relative

NAMES = (*PROJECT_FILES, *GLOBAL_FILES, *IGNORE_FILES, ".git", *PROTECTED_NAMES)

_PREFIXES = tuple(name.removesuffix("*") for name in NAMES if name.endswith("*"))
_WHOLE = [name for name in NAMES if "/" not in name and "*" not in name]
_PAIRS = [name.split("/") for name in NAMES if "/" in name]  # a folder, and one inside it
_LAST_NAMES = frozenset(name.rpartition("/")[2] for name in NAMES)
_WINDOWS_PROGRAMS = "bat cmd com exe js jse msc vbe vbs wsf wsh"
# cmd would run one of these in place of a shared hook, since it looks in the current folder first.
_STAND_INS = {f"agent-modes.{ending}/" for ending in _WINDOWS_PROGRAMS.split()}


def is_protected(path: str, context: Context) -> bool:
    """Whether `path` leads to such a file, by its own name or through a symlink. It may hold wildcards."""
    location = context.locate(path)
    return location is not None and any(_sets_permissions(form, context) for form in location)


def may_be_protected(name: str) -> bool:
    """Whether a file's own name could make it protected. This is a quick test, which ignores its folder."""
    name = name.lower().rstrip(". ")
    return name in _LAST_NAMES or name.startswith((*_PREFIXES, "agent-modes."))


def holds_protected(path: str, context: Context) -> bool:
    """Whether removing the folder `path` would take such files along."""
    location = context.locate(path)
    for form in location or ():
        if any(form.lower().endswith(f"/{outer}") for outer, _ in _PAIRS):
            return True
        if any(relative(own, form) for own in (*context.own_paths, *context.agents_paths)):
            return True
    return False


def _sets_permissions(path: str, context: Context) -> bool:
    root, path = context.root_holding(path) or context.home, path.lower()
    if relative(path, context.traces.lower()):
        return False
    workspace = context.workspace.lower()
    inside = relative(f"{path}/", workspace)
    for own in map(str.lower, context.own_paths):
        # A workspace that is kept in one of our folders is still an ordinary workspace.
        holds_workspace = inside is not None and relative(workspace, own) is not None
        if relative(f"{path}/", own) is not None and not holds_workspace:
            return True
    for theirs in map(str.lower, context.agents_paths):
        # Some agents keep their worktrees there.
        if relative(f"{path}/", theirs) is not None and not relative(root.lower(), theirs):
            return True
    if inside in _STAND_INS:
        return True
    # Names count from the root, so a worktree that an agent keeps in its own folder is an ordinary one.
    parts = (relative(path, root.lower()) or "").split("/")
    return any(map(_is_protected_name, parts)) or any(starmap(_is_protected_pair, pairwise(parts)))


def _is_protected_pair(parent: str, child: str) -> bool:
    return any(_names(parent, outer) and _names(child, inner) for outer, inner in _PAIRS)


def _is_protected_name(part: str) -> bool:
    # Windows ignores a name's trailing dots and spaces.
    part = part.rstrip(". ")
    return part.startswith(_PREFIXES) or any(_names(part, name) for name in _WHOLE)


def _names(part: str, name: str) -> bool:
    """Whether a part of a path means a name. A wildcard counts after a dot or a few letters, so `c*` does not."""
    is_pointed = ("*" in part or "?" in part) and (part[0] == "." or part[:3] == name[:3])
    return part == name or (is_pointed and fnmatchcase(name, part))

"""The files that set an agent's permissions, which no mode may change without asking.

In an agent's folder that is all but its prose and its records, since a new release may read a new file there.
"""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise, starmap
from typing import Literal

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


# A skill or a command is prose, but its front matter can grant tools and add hooks.
Protection = Literal["none", "front matter", "whole"]
_STRENGTHS: tuple[Protection, ...] = ("none", "front matter", "whole")

_PROSE = (".md", ".mdc", ".mdx", ".rst", ".txt")
_RECORDS = (".gif", ".jpeg", ".jpg", ".jsonl", ".log", ".png", ".svg")
_OF_AGENTS = frozenset({"agent", "agents", "mode", "modes"})  # whose files give an agent its tools
_OF_PROMPTS = frozenset({"command", "commands", "prompts", "skill", "skills", "workflows"})
_OF_RECORDS = frozenset({"docs", "logs", "plans", "projects", "sessions", "todos"})
_OF_EDITOR = frozenset({"c_cpp_properties.json", "extensions.json", "launch.json"})  # in `.vscode`
_MANIFEST = r"\.?(.*-plugin|hooks|mcp|plugin|settings)(\..*json)?"


def is_protected(path: str, context: Context) -> bool:
    return protection_of(path, context) != "none"


def protection_of(path: str, context: Context) -> Protection:
    """Return how a path is protected, by its own name or through a symlink. It may hold wildcards."""
    found = [_protection(form, context) for form in context.locate(path) or ()]
    return max(found, key=_STRENGTHS.index, default="none")


def may_be_protected(name: str) -> bool:
    """Whether a file's own name could make it protected. This is a quick test, which ignores its folder."""
    name = name.lower().rstrip(". ")
    is_of_a_skill = name == "skill.md" or re.fullmatch(_MANIFEST, name) is not None
    return name in _LAST_NAMES or name.startswith((*_PREFIXES, "agent-modes.")) or is_of_a_skill


def holds_protected(path: str, context: Context) -> bool:
    """Whether removing the folder `path` would take such files along."""
    location = context.locate(path)
    for form in location or ():
        if any(form.lower().endswith(f"/{outer}") for outer, _ in _PAIRS):
            return True
        if any(relative(own, form) for own in (*context.own_paths, *context.agents_paths)):
            return True
    return False


def _protection(path: str, context: Context) -> Protection:
    root, path = context.root_holding(path) or context.home, path.lower()
    if relative(path, context.traces.lower()):
        return "none"
    workspace = context.workspace.lower()
    inside = relative(f"{path}/", workspace)
    for own in map(str.lower, context.own_paths):
        # A workspace that is kept in one of our folders is still an ordinary workspace.
        holds_workspace = inside is not None and relative(workspace, own) is not None
        if relative(f"{path}/", own) is not None and not holds_workspace:
            return "whole"
    for theirs in map(str.lower, context.agents_paths):
        # Some agents keep their worktrees there.
        if (below := relative(f"{path}/", theirs)) is not None and not relative(root.lower(), theirs):
            return _in_agents_folder(below.split("/")[:-1])
    if inside in _STAND_INS:
        return "whole"
    # Names count from the root, so a worktree that an agent keeps in its own folder is an ordinary one.
    return _by_names((relative(path, root.lower()) or "").split("/"))


def _by_names(parts: Sequence[str]) -> Protection:
    if any(starmap(_is_protected_pair, pairwise(parts))):
        return "whole"
    at = next((at for at, part in enumerate(parts) if _is_protected_name(part)), None)
    if at is None:
        return "none"
    folder, below = parts[at], parts[at + 1 :]
    if _names(folder, ".git"):  # a lock that a crash has left behind
        return "none" if folder == ".git" and list(below) in (["index.lock"], ["head.lock"]) else "whole"
    return "none" if folder == ".vscode" and "/".join(below) in _OF_EDITOR else _in_agents_folder(below)


def _in_agents_folder(parts: Sequence[str]) -> Protection:
    if not parts:
        return "whole"
    *folders, name = parts
    if parts[0] == "worktrees" and len(parts) > 1:
        return _by_names(parts[2:])
    is_vague = any(re.search(r"[*?[]", folder) for folder in folders[:1])
    if is_vague or not _OF_AGENTS.isdisjoint(parts) or _by_names(parts) == "whole":
        return "whole"
    if parts[0] in ("skill", "skills") or (name.endswith(_PROSE) and "skills" in folders):
        if any(re.fullmatch(_MANIFEST, part) for part in parts[1:]):
            return "whole"
        return "front matter" if len(parts) <= 2 or fnmatchcase("skill.md", name) else "none"
    if not _OF_PROMPTS.isdisjoint(folders) and name.endswith((*_PROSE, ".toml")):
        return "front matter"
    if parts[0] in _OF_PROMPTS and not re.search(r"[.*?]", name):  # a folder of them
        return "front matter"
    if folders[1:] and re.search(r"[*?[]", "".join(folders)) and parts[0] not in _OF_RECORDS:
        return "whole"
    is_record = parts[0] in _OF_RECORDS and not fnmatchcase("a.json", f"a.{name.rpartition('.')[2]}")
    return "none" if is_record or name.endswith((*_PROSE, *_RECORDS)) else "whole"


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

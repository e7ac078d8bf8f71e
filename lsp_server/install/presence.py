"""Which agents the user has. A folder alone does not show it: `install` and Antigravity make some too."""

import glob
import os
import re
from pathlib import Path

from lsp_server.agents import AGENTS
from lsp_server.agents.record import Agent
from lsp_server.install.target import InstallTarget
from lsp_server.install.versions import SUPPORT
from lsp_server.system import programs

_ANTIGRAVITY_FILES = re.compile(r"antigravity.*|config|GEMINI\.md")  # in ~/.gemini


def is_present(agent: Agent, home: str) -> bool:
    """Whether an agent's configuration folder shows that the user has it."""
    folders = [Path(each.path(home, os.environ)) for each in agent.installed_if or [agent.hooks_file.folder]]
    return any(os.path.isdir(folder) and _shows(agent, folder, home) for folder in folders)


def not_covered(home: str) -> list[str]:
    """Warn of the agents that the user has, and may wrongly think connected."""
    if not _has_antigravity(Path(home, ".gemini")):
        return []
    return ["Antigravity is not covered: it ignores Gemini CLI's hooks, so no mode limits it."]


def _shows(agent: Agent, folder: Path, home: str) -> bool:
    try:
        entries = [entry for entry in folder.iterdir() if entry.name != ".DS_Store"]
        if not entries:  # as `uninstall` leaves it, but also an agent that has hardly been used
            return programs.find(SUPPORT[agent.name].program) is not None
        if _has_antigravity(folder):
            entries = [entry for entry in entries if not _ANTIGRAVITY_FILES.fullmatch(entry.name)]
        hooks_files = [Path(InstallTarget(each, home, None).hooks_file) for each in AGENTS.values()]
        own_file = Path(InstallTarget(agent, home, None).hooks_file)
        return os.path.lexists(own_file) or not all(_is_ours(entry, hooks_files) for entry in entries)
    except OSError:
        return True  # so that `install` says what is wrong with it


def _is_ours(path: Path, hooks_files: list[Path]) -> bool:
    """Whether a path is one of `hooks_files`, or a folder on the way to one that holds nothing else."""
    if any(path in file.parents for file in hooks_files):
        return all(_is_ours(entry, hooks_files) for entry in path.iterdir())
    return path in hooks_files


def _has_antigravity(folder: Path) -> bool:
    return folder.name == ".gemini" and bool(glob.glob("antigravity*", root_dir=folder))

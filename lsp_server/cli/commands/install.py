"""`install` and `uninstall`."""

import os
from argparse import Namespace
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server.agents import AGENTS
from lsp_server.catalog.roots import find_root
from lsp_server.cli.exit_codes import NO, YES
from lsp_server.cli.output import print_json, print_table, warn
from lsp_server.install import helix
from lsp_server.install.installers import setup_for
from lsp_server.install.plan import Plan, Setup
from lsp_server.install.presence import is_present, not_covered
from lsp_server.install.target import InstallTarget
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import without_controls
from lsp_server.system.folders import Folders
from lsp_server.system.ourselves import folder_flags
from lsp_server.system.saving import FileChange

_HELIX = "helix"
_NEEDS_VARIABLES = (
    "A variable has moved your agent-modes folders, and a shared hook cannot name them. "
    "So start the agent with the same AGENT_MODES_HOME or XDG_ variables, or also install without --shared."
)


class _Done(NamedTuple):
    changes: list[FileChange]
    steps_left: list[str]
    refused: list[str]  # the programs whose files could not be changed


def install(arguments: Namespace) -> int:
    folders = Folders.from_environment()
    if arguments.list:
        return _list(folders, arguments)
    names = _present(folders, arguments) if arguments.all else [arguments.name]
    done = _carry_out(Plan.to_install, names, arguments, folders)
    if not names:
        done.steps_left.append("No agent that can be connected was found. Name one: agent-modes install NAME")
    if arguments.all:
        done.steps_left.extend(not_covered(folders.home))
    if arguments.shared and folder_flags():
        done.steps_left.append(_NEEDS_VARIABLES)
    return _report(done, arguments)


def uninstall(arguments: Namespace) -> int:
    folders = Folders.from_environment()
    names = [arguments.name]
    if arguments.all:
        names = list(AGENTS) if arguments.shared else [*AGENTS, _HELIX]
    done = _carry_out(Plan.to_uninstall, names, arguments, folders)
    remains = _remains(folders, arguments) if arguments.all else []
    return _report(done._replace(steps_left=remains), arguments)


def _list(folders: Folders, arguments: Namespace) -> int:
    project = find_root(arguments.workspace) if arguments.shared else None
    standings = {}
    for name, agent in AGENTS.items():
        standings[name] = "found" if is_present(agent, folders.home) else "not found"
        if _is_installed(name, project, folders):
            standings[name] = "connected"
    if arguments.json:
        print_json({"agents": [{"name": name, "standing": standing} for name, standing in standings.items()]})
    else:
        print_table(list(standings.items()))
    return YES


def _present(folders: Folders, arguments: Namespace) -> list[str]:
    """Return the programs that the user has, and the agents that are connected already."""
    project = find_root(arguments.workspace) if arguments.shared else None
    names = [
        name
        for name, agent in AGENTS.items()
        if is_present(agent, folders.home) or _is_installed(name, project, folders)
    ]
    if not arguments.shared and os.path.isdir(helix.config_folder(folders.home)):
        names.append(_HELIX)
    return names


def _setup(name: str, arguments: Namespace, folders: Folders) -> Setup:
    if name == _HELIX:
        words = getattr(arguments, "languages", None) or ()
        return helix.setup(folders.home, [each for word in words for each in word.split(",") if each])
    project = find_root(arguments.workspace) if arguments.shared else None
    return setup_for(InstallTarget(AGENTS[name], folders.home, project))


def _carry_out(
    planned: Callable[[Setup, str], Plan], names: Sequence[str], arguments: Namespace, folders: Folders
) -> _Done:
    """Change each program's files. With `--all`, one whose file is broken does not stop the others."""
    done = _Done([], [], [])
    for name in names:
        try:
            setup = _setup(name, arguments, folders)
            plan = planned(setup, folders.state)
            if not arguments.dry_run:
                plan.carry_out()
        except Refusal as refusal:
            if not arguments.all:
                raise
            warn(f"{name}: {refusal}")
            done.refused.append(name)
        else:
            done.changes.extend(plan.changes)
            done.steps_left.extend(setup.steps_left)
    return done


def _remains(folders: Folders, arguments: Namespace) -> list[str]:
    """Name what an uninstall leaves: it is the user's to delete."""
    kept = [folder for folder in dict.fromkeys((folders.config, folders.state)) if os.path.isdir(folder)]
    remains = [f"Your settings, modes and state remain in {folder}." for folder in kept]
    with suppress(OSError):
        trees = (os.path.join(folders.runs, id, "tree") for id in sorted(os.listdir(folders.runs)))
        remains += [f"A run's worktree remains in {tree}." for tree in trees if os.path.isdir(tree)]
    if not arguments.shared and any(
        _is_installed(name, find_root(arguments.workspace), folders) for name in AGENTS
    ):
        remains.append(
            "This project has shared entries. To remove them: agent-modes uninstall --all --shared"
        )
    return remains


def _is_installed(name: str, project: str | None, folders: Folders) -> bool:
    with suppress(Refusal):
        setup = setup_for(InstallTarget(AGENTS[name], folders.home, project))
        return bool(Plan.to_uninstall(setup, folders.state).changes)
    return False


def _report(done: _Done, arguments: Namespace) -> int:
    if arguments.json:
        print_json({"changed": [change.path for change in done.changes], "stepsLeft": done.steps_left})
    else:
        for change in done.changes:
            verb = "Removed" if change.after is None else "Wrote"
            print(without_controls(change.diff() if arguments.dry_run else f"{verb} {change.path}"))
        if not done.changes and not done.refused:
            print("Nothing needed to change.")
        for step in done.steps_left:
            print(without_controls(step))
    return NO if done.refused else YES

"""`install` and `uninstall`."""

from argparse import Namespace
from collections.abc import Sequence

from lsp_server.agents import AGENTS
from lsp_server.cli.exit_codes import YES
from lsp_server.cli.output import print_json
from lsp_server.install import helix
from lsp_server.install.installers import setup_for
from lsp_server.install.plan import Plan, Setup
from lsp_server.install.target import InstallTarget, folder_flags
from lsp_server.model.words import without_controls
from lsp_server.system.folders import Folders
from lsp_server.workspace.roots import find_root

_NEEDS_VARIABLES = (
    "A variable has moved your agent-modes folders, and a shared hook cannot name them. "
    "So start the agent with the same AGENT_MODES_HOME or XDG_ variables, or also install without --shared."
)


def install(arguments: Namespace) -> int:
    folders = Folders.from_environment()
    setup = _setup(arguments, folders)
    steps = list(setup.steps_left)
    if arguments.shared and folder_flags():
        steps.append(_NEEDS_VARIABLES)
    return _carry_out(Plan.to_install(setup, folders.state), steps, arguments)


def uninstall(arguments: Namespace) -> int:
    folders = Folders.from_environment()
    return _carry_out(Plan.to_uninstall(_setup(arguments, folders), folders.state), [], arguments)


def _setup(arguments: Namespace, folders: Folders) -> Setup:
    if arguments.name == "helix":
        words = getattr(arguments, "languages", None) or ()
        return helix.setup(folders.home, [name for word in words for name in word.split(",") if name])
    project = find_root(arguments.workspace) if arguments.shared else None
    return setup_for(InstallTarget(AGENTS[arguments.name], folders.home, project))


def _carry_out(plan: Plan, steps_left: Sequence[str], arguments: Namespace) -> int:
    if not arguments.dry_run:
        plan.carry_out()
    if arguments.json:
        print_json({"changed": [change.path for change in plan.changes], "stepsLeft": steps_left})
        return YES
    for change in plan.changes:
        verb = "Removed" if change.after is None else "Wrote"
        print(without_controls(change.diff() if arguments.dry_run else f"{verb} {change.path}"))
    if not plan.changes:
        print("Nothing needed to change.")
    for step in steps_left:
        print(step)
    return YES

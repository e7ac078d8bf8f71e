"""`install` and `uninstall`."""

from argparse import Namespace

from lsp_server.cli import YES
from lsp_server.cli.output import print_json
from lsp_server.install import agents, helix
from lsp_server.install.plan import Plan, carry_out
from lsp_server.model.words import without_controls
from lsp_server.workspace.places import Folders, find_root


def install(arguments: Namespace) -> int:
    if arguments.name != "helix":
        return _carry_out(_for_agent(arguments, is_wanted=True), arguments)
    languages = [name for word in arguments.languages or () for name in word.split(",") if name]
    return _carry_out(helix.install(Folders.from_environment().home, languages), arguments)


def uninstall(arguments: Namespace) -> int:
    if arguments.name != "helix":
        return _carry_out(_for_agent(arguments, is_wanted=False), arguments)
    return _carry_out(helix.uninstall(Folders.from_environment().home), arguments)


def _for_agent(arguments: Namespace, *, is_wanted: bool) -> Plan:
    project = find_root(arguments.workspace) if arguments.shared else None
    return agents.plan(agents.Target(arguments.name, Folders.from_environment().home, project, is_wanted))


def _carry_out(plan: Plan, arguments: Namespace) -> int:
    changes = plan.pending
    if not arguments.dry_run:
        carry_out(changes)
    if arguments.json:
        print_json({"changed": [change.path for change in changes], "stepsLeft": plan.steps_left})
        return YES
    for change in changes:
        done = f"{'Wrote' if change.after else 'Removed'} {change.path}"
        print(without_controls(change.diff() if arguments.dry_run else done))
    print(*([] if changes else ["Nothing needed to change."]), *plan.steps_left, sep="\n")
    return YES

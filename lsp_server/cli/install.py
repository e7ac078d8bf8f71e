"""`install` and `uninstall`."""

from argparse import Namespace

from lsp_server.cli import YES
from lsp_server.cli.output import print_json
from lsp_server.install import helix
from lsp_server.install.plan import Plan, carry_out
from lsp_server.model.words import without_controls
from lsp_server.workspace.places import Folders


def install(arguments: Namespace) -> int:
    languages = [name for word in arguments.languages or () for name in word.split(",") if name]
    return _carry_out(helix.install(Folders.from_environment().home, languages), arguments)


def uninstall(arguments: Namespace) -> int:
    return _carry_out(helix.uninstall(Folders.from_environment().home), arguments)


def _carry_out(plan: Plan, arguments: Namespace) -> int:
    changes = [change for change in plan.changes if change.before != change.after]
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

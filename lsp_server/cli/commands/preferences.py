"""Trust, retained limits, auto-run and keybindings."""

import os
from argparse import Namespace

from lsp_server.cli import key_lines
from lsp_server.cli.exit_codes import NO, YES
from lsp_server.cli.input import confirms
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json, print_result, print_table
from lsp_server.model.grants import abilities
from lsp_server.model.words import quoted
from lsp_server.protocol import messages, views
from lsp_server.workspace import accepting, preferences, trust
from lsp_server.workspace.workspace import Workspace

_LEVELS = {"off": (False, False), "on": (True, False), "full": (True, True)}


@in_workspace
def set_trust(workspace: Workspace, arguments: Namespace) -> int:
    preview = views.trust_preview(workspace)
    is_asked = not (arguments.revoke or arguments.yes or arguments.json) and os.isatty(0) and os.isatty(1)
    if arguments.dry_run and arguments.json:
        print_json(preview)
    elif arguments.dry_run or is_asked:
        print_table([(each["slug"], each["standing"], each["text"]) for each in preview["modes"]])
    if arguments.dry_run:
        return YES
    if is_asked and preview["modes"] and not confirms("Trust these modes?"):
        return NO
    trust.set_trust(workspace, trusted=not arguments.revoke, shown=preview["basis"])
    catalog = workspace.state().catalog
    trusted = [mode for mode in catalog.all if mode.source == "project" and mode.trusted]
    if arguments.json:
        print_json(views.modes(catalog))
    elif trusted:
        print("These project modes are trusted until their permissions grow:")
        print_table([(f"  {mode.slug}", "; ".join(abilities([mode]))) for mode in trusted])
    elif arguments.revoke or not (catalog.project_default or catalog.readers):
        print("No project mode is trusted.")
    if catalog.readers and catalog.readers.trusted and not arguments.json:
        print("The project's readOnlyCommands are trusted until their list grows.")
    if catalog.project_default and not arguments.json:
        print(f"New sessions start in {quoted(catalog.default_mode)}.")
    return YES


@in_workspace
def accept(workspace: Workspace, arguments: Namespace) -> None:
    lifted = accepting.accept(workspace)
    print_result(arguments, views.accepted(lifted), "\n".join(lifted) or messages.accepted(lifted))


@in_workspace
def auto_run(workspace: Workspace, arguments: Namespace) -> None:
    slug = arguments.mode or workspace.session(arguments.session).mode.slug
    mode = preferences.set_auto_run(workspace, slug, *_LEVELS.get(arguments.level, (None, None)))
    if arguments.json:
        print_json(views.mode(workspace.state().catalog, mode))
    else:
        level = next(name for name, flags in _LEVELS.items() if flags == (mode.auto_run, mode.full_auto_run))
        print(f"Auto-run in {mode.title} is {level}.")


@in_workspace
def keybinding(workspace: Workspace, arguments: Namespace) -> None:
    if arguments.keys:
        preferences.set_keybinding(
            workspace, arguments.mode, None if arguments.keys == "none" else arguments.keys
        )
    catalog = workspace.state().catalog
    mode = catalog.require(arguments.mode) if arguments.mode else None
    if arguments.json:
        print_json(views.mode(catalog, mode) if mode else views.modes(catalog))
        return
    bound = {slug: chord for slug, chord in catalog.user_keybindings.items() if chord}
    if not bound:
        print("You have set no keybinding. Try: agent-modes keybinding plan alt+p")
    elif arguments.editor:
        print(*key_lines.EDITORS[arguments.editor](bound), sep="\n")
    else:
        print_table([(chord, slug) for slug, chord in bound.items()])
        print("\nNeovim binds these by itself. Other editors need these lines:")
        for lines in key_lines.EDITORS.values():
            print("", *lines(bound), sep="\n")

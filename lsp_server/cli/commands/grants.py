"""`agent-modes allow`: letting a denied call pass, and listing and revoking what is allowed."""

import os
from argparse import Namespace

from lsp_server.cli.exit_codes import NO, YES
from lsp_server.cli.input import confirms
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json, print_result, print_table
from lsp_server.protocol import request_views
from lsp_server.protocol.results import AllowView
from lsp_server.system.locks import exclusively
from lsp_server.workspace.workspace import Workspace


@in_workspace
def allow(workspace: Workspace, arguments: Namespace) -> int:
    if arguments.list:
        _list(workspace, arguments)
    elif arguments.revoke:
        with exclusively(workspace.process.folders.saving_lock):
            revoked = request_views.revoke(workspace, arguments.revoke, dry_run=arguments.dry_run)
        print_result(arguments, revoked, revoked["message"])
    elif arguments.always:
        return _always(workspace, arguments)
    else:
        result = request_views.allow(workspace, arguments.id, arguments.seconds, dry_run=arguments.dry_run)
        print_result(arguments, result, _text(result))
    return YES


def _list(workspace: Workspace, arguments: Namespace) -> None:
    result = request_views.all_grants(workspace)
    if arguments.json:
        print_json(result)
    elif result["grants"]:
        print_table([(grant["id"], grant["text"]) for grant in result["grants"]])
    else:
        print("Nothing is allowed beyond the modes.")


def _always(workspace: Workspace, arguments: Namespace) -> int:
    shown = request_views.allow_always(workspace, arguments.id, None, dry_run=True)
    if not arguments.json:
        print(_text(shown))
    if not arguments.dry_run:
        is_asked = not (arguments.yes or arguments.json) and os.isatty(0) and os.isatty(1)
        if is_asked and not confirms("Make this change?"):
            return NO
        with exclusively(workspace.process.folders.saving_lock):
            request_views.allow_always(workspace, shown["id"], shown["basis"], dry_run=False)
    done = f"The change is made. To take it back: agent-modes allow --revoke {shown['id']}"
    print_result(arguments, shown, "Nothing was changed." if arguments.dry_run else done)
    return YES


def _text(result: AllowView) -> str:
    preview = result["preview"]["text"].splitlines() if result["preview"] else []
    return "\n".join([*(f"| {line}" for line in preview), result["message"]])

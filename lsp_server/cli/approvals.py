"""Asking the user for a mode, and answering."""

from argparse import Namespace

from lsp_server.cli import NO, YES
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json, styled, warn
from lsp_server.workspace import asking, views, wording
from lsp_server.workspace.asking import Asker, Ticket
from lsp_server.workspace.workspace import Workspace


@in_workspace
def request_switch(workspace: Workspace, arguments: Namespace) -> int:
    asker = Asker(arguments.asker, timeout_seconds=arguments.timeout)
    result = asking.request_switch(workspace, arguments.session, arguments.mode, arguments.reason, asker)
    if isinstance(result, Ticket):
        if not arguments.json:
            warn("Waiting for the user to answer, in an editor or a terminal.")
        result = asking.switch_result(workspace, arguments.session, asking.wait(workspace, result))
    if arguments.json:
        print_json(result._asdict())
    else:
        print(f"{result.outcome}: {result.message}")
    return YES if result.outcome in ("approved", "unchanged") else NO


@in_workspace
def list_approvals(workspace: Workspace, arguments: Namespace) -> int:
    if arguments.json:
        print_json(views.approvals(workspace))
        return YES
    blocks = [
        "\n  ".join([styled(approval.id, "bold"), *wording.prompt(approval)])
        for approval in workspace.state().pending
    ]
    print("\n\n".join(blocks) or "No request is waiting.")
    return YES


@in_workspace
def approve(workspace: Workspace, arguments: Namespace) -> int:
    return _answer(workspace, arguments, approve=True, remember=arguments.remember)


@in_workspace
def reject(workspace: Workspace, arguments: Namespace) -> int:
    return _answer(workspace, arguments, approve=False, remember=False)


def _answer(workspace: Workspace, arguments: Namespace, *, approve: bool, remember: bool) -> int:
    id = arguments.id or asking.only_pending([workspace]).id
    approval = asking.find(workspace, id)
    outcome = asking.answer(workspace, id, approve=approve, remember=remember)
    if arguments.json:
        print_json({"outcome": outcome})
    else:
        print(f"{approval.title if approval else ''} {wording.ENDINGS[outcome]}".strip())
    return YES if outcome == ("approved" if approve else "rejected") else NO

"""Asking the user for a mode, and answering."""

from argparse import Namespace

from lsp_server.approvals import allow_once, answers, requests, switches
from lsp_server.cli.exit_codes import NO, YES
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json, print_result, styled, warn
from lsp_server.conversations.asker import Asker
from lsp_server.protocol import messages, views
from lsp_server.workspace.workspace import Workspace


@in_workspace
def request_switch(workspace: Workspace, arguments: Namespace) -> int:
    import asyncio  # slow to import, and only this command waits

    def on_asked() -> None:
        if not arguments.json:
            warn("Waiting for the user to answer, in an editor or a terminal.")

    asker = Asker(workspace, arguments.session, arguments.asker, timeout_seconds=arguments.timeout)
    result = asyncio.run(switches.request_switch(asker, arguments.mode, arguments.reason, on_asked))
    print_result(arguments, views.switch_result(result), f"{result.outcome}: {result.message}")
    return YES if result.outcome in ("approved", "unchanged") else NO


@in_workspace
def list_approvals(workspace: Workspace, arguments: Namespace) -> None:
    if arguments.json:
        print_json(views.pending(workspace))
        return
    blocks = []
    for approval in workspace.pending():
        lines = [styled(approval.id, "bold") + messages.place(workspace, approval.workspace, " in ")]
        lines += messages.prompt_texts(approval)
        if approval.preview:
            lines += [f"| {line}" for line in approval.preview.text.splitlines()]
        if any(choice["only"] for choice in messages.choices(approval)):
            lines.append(f"For only this agent: agent-modes approve {approval.id} --only")
        if any(choice["remember"] for choice in messages.choices(approval)):
            lines.append(
                f"To allow this tool until the mode changes: agent-modes approve {approval.id} --remember"
            )
        blocks.append("\n  ".join(lines))
    print("\n\n".join(blocks) or "No request is waiting.")


@in_workspace
def approve(workspace: Workspace, arguments: Namespace) -> int:
    return _answer(workspace, arguments, approve=True, remember=arguments.remember, only=arguments.only)


@in_workspace
def reject(workspace: Workspace, arguments: Namespace) -> int:
    return _answer(workspace, arguments, approve=False)


@in_workspace
def allow(workspace: Workspace, arguments: Namespace) -> None:
    result = views.exception(allow_once.allow(workspace, arguments.id))
    print_result(arguments, result, result["message"])


def _answer(
    workspace: Workspace, arguments: Namespace, *, approve: bool, remember: bool = False, only: bool = False
) -> int:
    id = arguments.id or requests.only_pending([workspace]).id
    approval = requests.find(workspace, id)
    outcome = answers.answer(workspace, id, approve=approve, remember=remember, only=only)
    print_result(arguments, {"outcome": outcome}, messages.ending(approval, outcome))
    return YES if outcome == ("approved" if approve else "rejected") else NO

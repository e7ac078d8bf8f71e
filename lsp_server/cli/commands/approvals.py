"""Asking the user for a mode, and answering."""

from argparse import Namespace

from lsp_server.approvals import answers, missed, requests, switches
from lsp_server.cli.exit_codes import NO, YES
from lsp_server.cli.opening import in_workspace
from lsp_server.cli.output import print_json, print_result, styled, warn
from lsp_server.conversations.asker import Asker
from lsp_server.model.approvals import Answer, Approval
from lsp_server.protocol import prompts, request_views, views
from lsp_server.workspace.workspace import Workspace

_COMMANDS = {
    "modes.approve": "approve",
    "modes.approveAll": "approve --all",
    "modes.approveAlways": "approve --remember",
    "modes.approveServer": "approve --server",
    "modes.reject": "reject",
    "modes.grantMissed": "approve --missed",
    "modes.grantMissedAll": "approve --missed --all",
    "modes.dismissMissed": "reject --missed",
}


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
        print_json(request_views.approvals(workspace))
        return
    blocks = [_block(workspace, each) for each in workspace.pending()] or ["No request is waiting."]
    print(*blocks, *(_block(workspace, each) for each in missed.listed(workspace)), sep="\n\n")


def _block(workspace: Workspace, approval: Approval) -> str:
    lines = [styled(f"{approval.id} (missed)" if approval.is_missed else approval.id, "bold")]
    lines += prompts.prompt_texts(workspace, approval)
    if approval.preview:
        lines += [f"| {line}" for line in approval.preview.text.splitlines()]
    for choice in prompts.choices(workspace, approval):
        lines.append(f"{choice['title']}: agent-modes {_COMMANDS[choice['command']]} {approval.id}")
    return "\n  ".join(lines)


@in_workspace
def approve(workspace: Workspace, arguments: Namespace) -> int:
    given = Answer(True, only=arguments.only, remember=arguments.remember, server=arguments.server)
    return _answer(workspace, arguments, given)


@in_workspace
def reject(workspace: Workspace, arguments: Namespace) -> int:
    return _answer(workspace, arguments, Answer(False))


def _answer(workspace: Workspace, arguments: Namespace, given: Answer) -> int:
    if arguments.missed:
        late = missed.find(workspace, arguments.id)
        text = prompts.after_missed(late, given) + prompts.reached(workspace, late, given)
        missed.answer(workspace, late.id, given)
        print_result(arguments, {"outcome": "timeout"}, text)
        return YES
    id = arguments.id or requests.only_pending([workspace]).id
    approval = requests.find(workspace, id)
    reach = prompts.reached(workspace, approval, given) if approval and not approval.outcome else ""
    outcome = answers.answer(workspace, id, given)
    text = prompts.ending(approval, outcome)
    if outcome == "approved":
        text += reach
    elif outcome == "timeout" and given.approve:
        text += f" To grant it now: agent-modes approve --missed {id}"
    print_result(arguments, {"outcome": outcome}, text)
    return YES if outcome == ("approved" if given.approve else "rejected") else NO

"""Modes and approvals through standard LSP, for a client that knows nothing of ours."""

from concurrent.futures import Future
from functools import partial

from lsprotocol import types

from lsp_server.approvals import answers
from lsp_server.conversations.watching import (
    ApprovalEnded,
    ApprovalOpened,
    Change,
    Logged,
    RunChanged,
    Switched,
)
from lsp_server.lsp.features import diagnostics
from lsp_server.lsp.server import ModesServer, inert
from lsp_server.model.approvals import Approval, Outcome
from lsp_server.model.refusal import Refusal
from lsp_server.protocol import activity, messages, prompts
from lsp_server.protocol.results import AnswerChoice
from lsp_server.workspace.workspace import Workspace

PromptReply = Future[types.MessageActionItem | None]


class StandardClient:
    def __init__(self, server: ModesServer) -> None:
        self._server = server
        self._prompts: dict[str, PromptReply] = {}  # by the approval's id

    def show(self, workspace: Workspace, change: Change) -> None:
        server = self._server
        match change:
            case Switched(session) if session.name == server.session:
                server.tell(messages.status(workspace, session))
            case RunChanged(run) if run.notice:
                server.tell(run.notice)
            case Logged(event) if event.kind == "denial" and event.details.get("agent"):
                server.tell(activity.text_of(workspace, event))
            case Logged(event) if event.kind in ("breach", "discard"):
                server.tell(
                    f"{event.details['text']} Undo or keep it with a code action.", types.MessageType.Warning
                )
            case ApprovalOpened(approval) if not approval.outcome:
                self._ask(workspace, approval)
            case ApprovalEnded(id, outcome) if id in server.shown_approvals:
                self._withdraw(server.shown_approvals[id], outcome)

    def _ask(self, workspace: Workspace, approval: Approval) -> None:
        server, lines = self._server, prompts.prompt_texts(workspace, approval)
        if not server.client.shows_prompts:
            self._publish_all()
            server.tell(f"{lines[0]} Answer with a code action.", types.MessageType.Warning)
            return
        # Reject comes first, because some editors take a stray Enter for the first choice.
        choices = sorted(prompts.choices(workspace, approval), key=lambda choice: choice["approve"])
        actions = [types.MessageActionItem(choice["title"]) for choice in choices]
        text = "\n".join(
            [" ".join(lines), *prompts.preview_lines(approval.preview, diagnostics.PREVIEW_LINES)]
        )
        params = types.ShowMessageRequestParams(types.MessageType.Warning, inert(text), actions)
        reply = server.protocol.send_request(
            types.WINDOW_SHOW_MESSAGE_REQUEST, params, msg_id=_request_id(approval)
        )
        self._prompts[approval.id] = reply
        reply.add_done_callback(partial(self._answered, workspace, approval, choices))

    def _answered(
        self, workspace: Workspace, approval: Approval, choices: list[AnswerChoice], reply: PromptReply
    ) -> None:
        if reply.cancelled() or reply.exception():
            return  # the user was never asked, and may still answer elsewhere
        picked = reply.result()
        commands = {choice["title"]: choice["command"] for choice in choices}
        given = prompts.ANSWERS[commands.get(picked.title if picked else "", "modes.reject")]
        try:
            outcome = answers.answer(workspace, approval.id, given)
        except Refusal as refusal:
            self._server.tell(str(refusal), types.MessageType.Error)
        else:
            if given.approve and outcome != "approved":
                self._server.tell(prompts.too_late(outcome), types.MessageType.Warning)

    def _withdraw(self, approval: Approval, outcome: Outcome) -> None:
        server, reply = self._server, self._prompts.pop(approval.id, None)
        if reply and not reply.done():
            server.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(_request_id(approval)))
        elif not server.client.shows_prompts:
            self._publish_all()
        if outcome != "approved" or approval.kind == "tool":  # a switch has a message of its own
            server.tell(prompts.ending(approval, outcome))

    def _publish_all(self) -> None:
        for buffer in self._server.buffers:
            diagnostics.publish_soon(self._server, buffer)


def _request_id(approval: Approval) -> str:
    """Return an id that is unlike the client's own. pygls keeps both sides' requests in one table."""
    return f"approval-{approval.id}"

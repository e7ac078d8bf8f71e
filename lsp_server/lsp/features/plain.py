"""Modes and approvals through standard LSP, for a client that knows nothing of ours."""

from concurrent.futures import Future
from functools import partial

from lsprotocol import types

from lsp_server.lsp import publishing
from lsp_server.lsp.editor import inert
from lsp_server.lsp.features.server import ModesServer
from lsp_server.model.refusal import Refusal
from lsp_server.workspace import asking, wording
from lsp_server.workspace.watching import Change, Requested, Resolved, RunChanged, Switched
from lsp_server.workspace.workspace import Workspace

_APPROVE, _REJECT = "Approve", "Reject"

Reply = Future[types.MessageActionItem | None]


class PlainClient:
    def __init__(self, server: ModesServer) -> None:
        self._protocol = server.protocol
        self._editor = server.editor
        self._prompts: dict[str, Reply] = {}

    def show(self, workspace: Workspace, change: Change) -> None:
        editor = self._editor
        match change:
            case Switched(session) if session.name == editor.session:
                editor.tell(wording.status(session))
            case RunChanged(run) if run.status in ("finished", "failed", "paused"):
                editor.tell(f"Run {run.name} is {run.status}. {run.cause or ''}".strip())
            case Requested(approval) if not approval.outcome:
                self._ask(workspace, approval.id, " ".join(wording.prompt(approval)))
            case Resolved(id, outcome) if approval_ended := editor.approvals.pop(id, None):
                self._withdraw(id)
                if outcome != "approved" or approval_ended.kind == "tool":
                    editor.tell(f"{approval_ended.title} {wording.ENDINGS[outcome]}".strip())

    def _ask(self, workspace: Workspace, id: str, text: str) -> None:
        if not self._editor.shows_prompts:
            self._publish_all()
            approval = self._editor.approvals[id]
            self._editor.tell(
                f"{approval.asker} asks: {approval.title} Answer with a code action.", "warning"
            )
            return
        # Reject comes first, because some editors take a stray Enter for the first choice.
        actions = [types.MessageActionItem(_REJECT), types.MessageActionItem(_APPROVE)]
        params = types.ShowMessageRequestParams(types.MessageType.Warning, inert(text), actions)
        reply = self._protocol.send_request(types.WINDOW_SHOW_MESSAGE_REQUEST, params, msg_id=_request_id(id))
        self._prompts[id] = reply
        reply.add_done_callback(partial(self._answered, workspace, id))

    def _answered(self, workspace: Workspace, id: str, reply: Reply) -> None:
        if reply.cancelled() or reply.exception():
            return  # the user was never asked, and may still answer elsewhere
        choice = reply.result()
        approve = choice is not None and choice.title == _APPROVE
        try:
            outcome = asking.answer(workspace, id, approve=approve)
        except Refusal as refusal:
            self._editor.tell(str(refusal), "error")
        else:
            if approve and outcome != "approved":
                self._editor.tell(f"That came too late. {wording.ENDINGS[outcome]}", "warning")

    def _withdraw(self, id: str) -> None:
        if (reply := self._prompts.pop(id, None)) and not reply.done():
            self._protocol.notify(types.CANCEL_REQUEST, types.CancelParams(_request_id(id)))
        elif not self._editor.shows_prompts:
            self._publish_all()

    def _publish_all(self) -> None:
        for uri in self._editor.buffers:
            publishing.publish_soon(self._editor, uri)


def _request_id(approval: str) -> str:
    """pygls keeps both sides' requests in one table, so ours must not look like the client's."""
    return f"approval-{approval}"

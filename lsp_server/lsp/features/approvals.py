"""The requests that ask the user, such as an agent's SWITCH_MODE, and those that answer."""

from lsp_server.lsp.server import ModesServer
from lsp_server.protocol import results, views
from lsp_server.protocol.params import AnswerParams, Params, RequestSwitchParams, RequestToolParams
from lsp_server.workspace import approvals, waiting


def register(server: ModesServer) -> None:
    @server.feature("modes/requestSwitch")
    async def request_switch(params: RequestSwitchParams) -> results.SwitchResultView:
        workspace, name = server.scope_of(params)
        # The client that asks may be the one to answer, so it hears of the request at once.
        result = await waiting.request_switch(
            workspace, name, params.mode, params.reason, params.who, on_asked=server.send_changes
        )
        return views.switch_result(result)

    @server.feature("modes/requestTool")
    async def request_tool(params: RequestToolParams) -> results.ToolResultView:
        workspace, name = server.scope_of(params)
        result = await waiting.request_tool(
            workspace, name, params.call, params.who, on_asked=server.send_changes
        )
        return {**views.decision(result.decision), "outcome": result.outcome}

    @server.feature("modes/approvals")
    def list_approvals(params: Params) -> results.ApprovalsView:
        workspace, _ = server.scope_of(params)
        return views.pending(workspace)

    @server.feature("modes/answer")
    def answer(params: AnswerParams) -> results.OutcomeView:
        folders = server.folders
        workspace = folders.named(params.workspace) if params.workspace else folders.with_approval(params.id)
        outcome = approvals.answer(
            workspace,
            params.id,
            approve=params.approve,
            remember=bool(params.remember),
            only=bool(params.only),
        )
        return {"outcome": outcome}

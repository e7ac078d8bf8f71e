"""The requests that ask the user, such as an agent's SWITCH_MODE, and those that answer."""

from lsp_server.approvals import answers, missed, switches
from lsp_server.enforcement.authorize import authorize
from lsp_server.lsp.server import ModesServer
from lsp_server.model.approvals import Answer
from lsp_server.protocol import request_views, results, views
from lsp_server.protocol.params import AnswerParams, Params, RequestSwitchParams, RequestToolParams
from lsp_server.workspace.workspace import Workspace


def register(server: ModesServer) -> None:
    @server.request("modes/requestSwitch")
    async def request_switch(workspace: Workspace, params: RequestSwitchParams) -> results.SwitchResultView:
        asker = params.asker_in(workspace, server.session_of(params))
        # The client that asks may be the one to answer, so it hears of the request at once.
        result = await switches.request_switch(asker, params.mode, params.reason, server.send_changes)
        return views.switch_result(result)

    @server.request("modes/requestTool")
    async def request_tool(workspace: Workspace, params: RequestToolParams) -> results.ToolResultView:
        authorization = authorize(params.call, params.asker_in(workspace, server.session_of(params)))
        ruling = await authorization.wait_async(server.send_changes)
        return {**views.decision(ruling.decision), "outcome": ruling.outcome}

    @server.request("modes/approvals")
    def list_approvals(workspace: Workspace, params: Params) -> results.ApprovalsView:
        return request_views.approvals(workspace)

    @server.feature("modes/answer")
    def answer(params: AnswerParams) -> results.OutcomeView:
        folders = server.folders
        workspace = folders.named(params.workspace) if params.workspace else folders.with_approval(params.id)
        given = Answer(
            params.approve, params.only, remember=bool(params.remember), server=bool(params.server)
        )
        if params.missed:
            missed.answer(workspace, params.id, given)
            return {"outcome": "timeout"}
        return {"outcome": answers.answer(workspace, params.id, given)}

"""Each of our requests and notifications, with its types."""

from typing import NamedTuple

from lsp_server.protocol import params, results

VERSION = 1  # announced as `capabilities.experimental.modes.version`


class Signature(NamedTuple):
    params: type[params.Params]
    result: type


REQUESTS = {
    "modes/list": Signature(params.ListParams, results.ModesView),
    "modes/current": Signature(params.Params, results.SessionView),
    "modes/sessions": Signature(params.Params, results.SessionsView),
    "modes/endSession": Signature(params.Params, results.SessionsView),
    "modes/switch": Signature(params.SwitchParams, results.SessionView),
    "modes/requestSwitch": Signature(params.RequestSwitchParams, results.SwitchResultView),
    "modes/tools": Signature(params.AnyModeParams, results.ToolsView),
    "modes/checkTool": Signature(params.CheckToolParams, results.DecisionView),
    "modes/requestTool": Signature(params.RequestToolParams, results.ToolResultView),
    "modes/approvals": Signature(params.Params, results.ApprovalsView),
    "modes/answer": Signature(params.AnswerParams, results.OutcomeView),
    "modes/agents": Signature(params.Params, results.AgentsView),
    "modes/allowOnce": Signature(params.AllowOnceParams, results.ExceptionView),
    "modes/allow": Signature(params.AllowParams, results.AllowView),
    "modes/grants": Signature(params.Params, results.GrantsView),
    "modes/revoke": Signature(params.GrantParams, results.MessageView),
    "modes/rejoin": Signature(params.AgentParams, results.SessionView),
    "modes/log": Signature(params.LogParams, results.EventsView),
    "modes/changes": Signature(params.ChangesParams, results.ChangesView),
    "modes/changes/file": Signature(params.ChangedFileParams, results.VersionsView),
    "modes/warnings": Signature(params.Params, results.WarningsView),
    "modes/undo": Signature(params.UndoParams, results.UndoView),
    "modes/keep": Signature(params.KeepParams, results.MessageView),
    "modes/noteBuffer": Signature(params.BufferParams, results.EmptyView),
    "modes/instructions": Signature(params.AnyModeParams, results.InstructionsView),
    "modes/files": Signature(params.FilesParams, results.FilesView),
    "modes/setAutoRun": Signature(params.SetAutoRunParams, results.ModeView),
    "modes/trust": Signature(params.TrustParams, results.ModesView),
    "modes/previewTrust": Signature(params.Params, results.TrustPreviewView),
    "modes/accept": Signature(params.Params, results.AcceptedView),
    "modes/setKeybinding": Signature(params.SetKeybindingParams, results.ModeView),
    "modes/create": Signature(params.CreateParams, results.ModeView),
    "modes/save": Signature(params.SaveParams, results.ModeView),
    "modes/delete": Signature(params.DeleteParams, results.ModesView),
    "modes/reset": Signature(params.Params, results.ResetView),
    "modes/models": Signature(params.AnyModeParams, results.ModelsView),
    "modes/route": Signature(params.Params, results.RouteView),
    "modes/runs/prepare": Signature(params.Params, results.RunChoicesView),
    "modes/runs/start": Signature(params.StartRunParams, results.RunsView),
    "modes/runs/list": Signature(params.Params, results.RunsView),
    "modes/runs/show": Signature(params.RunParams, results.RunView),
    "modes/runs/logs": Signature(params.RunLogsParams, results.LogsView),
    "modes/runs/followUp": Signature(params.FollowUpParams, results.RunView),
    "modes/runs/pause": Signature(params.RunParams, results.RunView),
    "modes/runs/resume": Signature(params.RunParams, results.RunView),
    "modes/runs/diff": Signature(params.RunParams, results.DiffView),
    "modes/runs/files": Signature(params.RunParams, results.RunFilesView),
    "modes/runs/file": Signature(params.RunFileParams, results.VersionsView),
    "modes/runs/apply": Signature(params.TakeRunParams, results.RunOutcomeView),
    "modes/runs/pr": Signature(params.TakeRunParams, results.RunView),
    "modes/runs/archive": Signature(params.RunParams, results.RunOutcomeView),
}

NOTIFICATIONS: dict[str, type] = {
    "modes/didSwitch": results.SwitchView,
    "modes/didSeeAgent": results.SessionView,
    "modes/didChangeAgents": results.AgentsChangeView,
    "modes/didLog": results.EventView,
    "modes/didChangeList": results.ListChangeView,
    "modes/didChangeProblems": results.ProblemsView,
    "modes/didRequestApproval": results.ApprovalView,
    "modes/didResolveApproval": results.ResolutionView,
    "modes/didChangeMissed": results.MissedChangeView,
    "modes/runs/didUpdate": results.RunView,
}

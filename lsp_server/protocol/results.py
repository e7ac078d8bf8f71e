"""The results of our requests, and the params of our notifications."""

from typing import Any, Literal, TypedDict

from lsp_server.model.approvals import ApprovalKind, Outcome
from lsp_server.model.changes import ChangeKind
from lsp_server.model.denials import Life
from lsp_server.model.events import CallResult, EventKind, SwitchCause
from lsp_server.model.modes import Source
from lsp_server.model.rules import Rule, Verdict
from lsp_server.model.runs import LineKind, RunStatus
from lsp_server.model.sessions import AgentStatus
from lsp_server.protocol.times import Time


class ModeView(TypedDict):
    slug: str
    extends: str | None  # the other fields describe the result
    name: str
    description: str | None
    roleDefinition: str
    whenToUse: str | None
    customInstructions: str | None
    groups: list[str | list[Any]]  # as in a modes file
    autoRun: bool
    fullAutoRun: bool
    enabledTools: list[str]
    enabledMcpServers: list[str]
    allowedMcpServers: list[str] | None
    deny: dict[str, list[str]] | None
    ask: dict[str, list[str]] | None
    icon: str | None
    color: str | None
    model: str | None
    useMax: bool
    thinkingLevel: str | None
    autoFix: bool
    shouldAutoApplyIfNoEditTool: bool
    source: Source
    uri: str | None
    protected: bool
    listed: bool
    stale: bool
    trusted: bool
    trustFlag: str | None
    unavailable: str | None
    actionId: str
    keybinding: str | None
    userKeybinding: str | None


class ModesView(TypedDict):
    modes: list[ModeView]


class ListChangeView(ModesView):
    workspace: str


class ResetView(ModesView):
    backup: str | None


class SightingView(TypedDict):
    name: str
    at: Time


class Notice(TypedDict):
    """Something that the user should know about a session."""

    text: str
    flag: str | None  # the same in brief, to follow the mode's name
    isWarning: bool


class SessionView(TypedDict):
    workspace: str
    session: str
    mode: ModeView
    fellBackFrom: str | None
    missedRequest: str | None
    traceFile: str | None
    agentSeen: SightingView | None
    inheritedFrom: str | None
    notices: list[Notice]


class SessionsView(TypedDict):
    sessions: list[SessionView]


class SwitchView(SessionView):
    previous: str
    cause: SwitchCause


class SwitchResultView(TypedDict):
    outcome: Outcome
    mode: str
    message: str


class ToolView(TypedDict):
    name: str
    group: str
    decision: Verdict
    restriction: str | None


class ToolsView(TypedDict):
    mode: str
    tools: list[ToolView]


class DecisionView(TypedDict):
    decision: Verdict
    rule: Rule
    reason: str
    mode: str
    mandatory: bool
    confined: bool


class ToolResultView(DecisionView):
    outcome: Outcome | None


class PromptLine(TypedDict):
    kind: Literal["title", "grants", "terms", "reason"]
    text: str


class AnswerChoice(TypedDict):
    title: str
    command: str  # the server's command that gives this answer
    approve: bool
    only: bool
    remember: bool
    server: bool


class PreviewView(TypedDict):
    language: Literal["diff", "shellscript", "json"]
    text: str


class ApprovalView(TypedDict):
    id: str
    kind: ApprovalKind
    workspace: str
    session: str
    asker: str
    title: str
    reason: str
    grants: list[str]
    expiresAt: Time
    agent: str | None
    who: str
    prompt: list[PromptLine]
    choices: list[AnswerChoice]
    preview: PreviewView | None


class ApprovalsView(TypedDict):
    approvals: list[ApprovalView]
    missed: list[ApprovalView]


class MissedChangeView(TypedDict):
    workspace: str
    missed: list[ApprovalView]


class OutcomeView(TypedDict):
    outcome: Outcome


class ResolutionView(OutcomeView):
    id: str


class InstructionsView(TypedDict):
    text: str
    sources: list[str]


FilesView = TypedDict("FilesView", {"project": str, "global": str, "settings": str})


class TrustEntry(TypedDict):
    slug: str
    title: str
    gains: list[str]
    standing: Literal["trusted", "untrusted", "trust lapsed"]
    text: str


class TrustPreviewView(TypedDict):
    modes: list[TrustEntry]
    basis: str


class AcceptedView(TypedDict):
    lifted: list[str]
    message: str


class ProblemsView(TypedDict):
    workspace: str
    problems: list[str]


class PlaceView(TypedDict):
    uri: str
    line: int  # counted from 0


class EventView(TypedDict):
    id: str
    at: Time
    workspace: str
    session: str
    kind: EventKind
    text: str
    agent: str | None
    agentName: str | None
    who: str | None
    tool: str | None
    paths: list[str]
    command: str | None
    decision: Verdict | None
    rule: Rule | None
    result: CallResult | None
    exitCode: int | None
    outcome: Outcome | None
    summary: str
    reason: str | None
    canAllowOnce: bool
    limit: PlaceView | None


class EventsView(TypedDict):
    events: list[EventView]


class AgentView(TypedDict):
    id: str
    name: str
    workspace: str
    session: str
    mode: str
    folder: str
    title: str | None
    lastSeen: Time
    modeTitle: str
    place: str
    status: AgentStatus
    parent: str | None
    type: str | None
    changedFiles: int
    hasOwnMode: bool
    who: str


class AgentsView(TypedDict):
    agents: list[AgentView]


class AgentsChangeView(AgentsView):
    workspace: str


class ChangeView(TypedDict):
    agent: str
    turn: int
    path: str
    uri: str
    change: ChangeKind
    at: Time
    sure: bool
    breach: bool


class WarningView(TypedDict):
    id: str
    workspace: str
    agent: str | None
    text: str


class WarningsView(TypedDict):
    warnings: list[WarningView]


class ChangesView(WarningsView):
    changes: list[ChangeView]
    gaps: list[str]


class UndoneFileView(TypedDict):
    path: str
    change: ChangeKind


class UndoView(TypedDict):
    files: list[UndoneFileView]
    left: list[str]
    message: str


class MessageView(TypedDict):
    message: str


class EmptyView(TypedDict):
    pass


class ExceptionView(TypedDict):
    id: str
    expiresAt: Time
    message: str


class GrantView(TypedDict):
    id: str
    workspace: str
    agent: str | None
    life: Life
    expiresAt: Time | None
    who: str
    summary: str
    text: str


class GrantsView(TypedDict):
    grants: list[GrantView]


class AllowView(TypedDict):
    id: str
    expiresAt: Time | None
    message: str
    preview: PreviewView | None
    basis: str | None


class ModelView(TypedDict):
    name: str
    canPlan: bool
    hasMax: bool


class ModelsView(TypedDict):
    mode: str
    models: list[ModelView]
    model: str | None


class RouteView(TypedDict):
    url: str | None
    region: str | None
    isOnPrivacyPod: bool


class RunView(TypedDict):
    id: str
    name: str
    status: RunStatus
    cause: str | None
    mode: str
    agent: str
    model: str | None
    workspace: str
    session: str
    branch: str
    worktree: str
    pullRequest: str | None
    createdAt: Time
    notice: str | None
    wasApplied: bool


class RunOutcomeView(RunView):
    message: str


class RunsView(TypedDict):
    runs: list[RunView]


class LineView(TypedDict):
    kind: LineKind
    text: str


class LogsView(TypedDict):
    lines: list[LineView]
    offset: int
    status: RunStatus


class DiffView(TypedDict):
    diff: str


class RunChoicesView(TypedDict):
    modes: list[ModeView]  # the default first
    uncommitted: int


class RunFileView(TypedDict):
    path: str
    change: Literal["added", "changed", "deleted"]
    isProtected: bool
    isDenied: bool


class RunFilesView(TypedDict):
    files: list[RunFileView]


class VersionsView(TypedDict):
    before: str
    after: str

"""The params of our requests."""

from typing import Any, Literal, NewType, dataclass_transform

import attrs

from lsp_server.conversations.asker import Asker
from lsp_server.model.modes import Scope
from lsp_server.policy.calls import Call
from lsp_server.workspace.workspace import Workspace

Name = NewType("Name", str)
Chord = NewType("Chord", str)
Since = NewType("Since", float)
Natural = NewType("Natural", int)


@dataclass_transform(kw_only_default=True, frozen_default=True)
class _Frozen:
    """Makes each subclass a frozen attrs class, whose fields are given by keyword."""

    def __init_subclass__(cls) -> None:
        attrs.frozen(cls, kw_only=True, slots=False)


class Params(_Frozen):
    workspace: str | None = None
    document: str | None = None
    session: Name | None = None


class ListParams(Params):
    all: bool | None = None


class ModeParams(Params):
    mode: str


class AnyModeParams(Params):
    mode: str | None = None


class AskingParams(Params):
    asker: str | None = None
    tool_call_id: str | None = None
    timeout_ms: Natural | None = None

    def asker_in(self, workspace: Workspace, session: str) -> Asker:
        seconds = None if self.timeout_ms is None else self.timeout_ms / 1000
        return Asker(workspace, session, self.asker, self.tool_call_id, seconds)


class CallParams(Params):
    tool: str
    paths: list[str] | None = None
    command: str | None = None
    server: str | None = None
    mcp_tool: str | None = None
    target_mode: str | None = None

    @property
    def call(self) -> Call:
        return Call(
            self.tool,
            tuple(self.paths or ()),
            self.command,
            self.server,
            self.target_mode,
            mcp_tool=self.mcp_tool,
        )


class RequestSwitchParams(ModeParams, AskingParams):
    reason: str | None = None


class CheckToolParams(CallParams, AnyModeParams):
    pass


class RequestToolParams(CallParams, AskingParams):
    diff: str | None = None

    def asker_in(self, workspace: Workspace, session: str) -> Asker:
        return super().asker_in(workspace, session)._replace(input={"diff": self.diff} if self.diff else {})


class AnswerParams(Params):
    id: str
    approve: bool
    remember: bool | None = None
    only: bool | None = None
    server: bool | None = None
    missed: bool | None = None


class SetAutoRunParams(ModeParams):
    auto_run: bool | None = None
    full_auto_run: bool | None = None


class TrustParams(Params):
    trusted: bool
    basis: str | None = None


class SetKeybindingParams(ModeParams):
    keybinding: Chord | None


class SaveParams(Params):
    definition: dict[str, Any]
    scope: Scope


class CreateParams(Params):
    name: Name
    scope: Scope


class DeleteParams(ModeParams):
    scope: Scope | None = None


class StartRunParams(AnyModeParams):
    prompt: str
    agent: str | None = None
    models: list[str] | None = None
    count: Natural | None = None
    allow: list[str] | None = None
    include_uncommitted: bool | None = None


class RunParams(Params):
    id: str


class RunFileParams(RunParams):
    path: str


class RunLogsParams(RunParams):
    offset: Natural | None = None


class FollowUpParams(RunParams):
    prompt: str


class TakeRunParams(RunParams):
    allow_protected: bool | None = None


class SwitchParams(ModeParams):
    agent: Name | None = None
    all: bool | None = None


class AllowOnceParams(Params):
    id: str | None = None


class AllowParams(AllowOnceParams):
    seconds: Natural | None = None
    always: bool | None = None
    dry_run: bool | None = None
    basis: str | None = None


class GrantParams(Params):
    id: str


class AgentParams(Params):
    agent: Name


class FilesParams(Params):
    create_settings: bool | None = None


class LogParams(Params):
    agent: Name | None = None
    since: Since | None = None
    limit: Natural | None = None
    kinds: list[str] | None = None
    hide_reading: bool | None = None


class ChangesParams(Params):
    agent: Name | None = None


class ChangedFileParams(Params):
    agent: Name
    path: str
    turn: Natural | None = None


class UndoParams(ChangesParams):
    paths: list[str] | None = None
    turn: Natural | None = None
    all: bool | None = None
    warning: str | None = None
    redo: bool | None = None
    dry_run: bool | None = None


class KeepParams(Params):
    warning: str | None = None


class BufferParams(Params):
    uri: str
    state: Literal["unsaved", "saved", "clean"]

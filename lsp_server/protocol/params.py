"""The params of our requests."""

from typing import Any, NewType

import attrs

from lsp_server.conversations.asker import Asker
from lsp_server.model.modes import Scope
from lsp_server.policy.calls import Call
from lsp_server.workspace.workspace import Workspace

Name = NewType("Name", str)
Chord = NewType("Chord", str)
Since = NewType("Since", float)
Natural = NewType("Natural", int)


@attrs.frozen(kw_only=True, slots=False)
class Params:
    workspace: str | None = None
    document: str | None = None
    session: Name | None = None


@attrs.frozen(kw_only=True, slots=False)
class ListParams(Params):
    all: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class ModeParams(Params):
    mode: str


@attrs.frozen(kw_only=True, slots=False)
class AnyModeParams(Params):
    mode: str | None = None


@attrs.frozen(kw_only=True, slots=False)
class AskingParams(Params):
    asker: str | None = None
    tool_call_id: str | None = None
    timeout_ms: Natural | None = None

    def asker_in(self, workspace: Workspace, session: str) -> Asker:
        seconds = None if self.timeout_ms is None else self.timeout_ms / 1000
        return Asker(workspace, session, self.asker, self.tool_call_id, seconds)


@attrs.frozen(kw_only=True, slots=False)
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


@attrs.frozen(kw_only=True, slots=False)
class RequestSwitchParams(ModeParams, AskingParams):
    reason: str | None = None


@attrs.frozen(kw_only=True, slots=False)
class CheckToolParams(CallParams, AnyModeParams):
    pass


@attrs.frozen(kw_only=True, slots=False)
class RequestToolParams(CallParams, AskingParams):
    diff: str | None = None

    def asker_in(self, workspace: Workspace, session: str) -> Asker:
        return super().asker_in(workspace, session)._replace(input={"diff": self.diff} if self.diff else {})


@attrs.frozen(kw_only=True, slots=False)
class AnswerParams(Params):
    id: str
    approve: bool
    remember: bool | None = None
    only: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class SetAutoRunParams(ModeParams):
    auto_run: bool | None = None
    full_auto_run: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class TrustParams(Params):
    trusted: bool
    basis: str | None = None


@attrs.frozen(kw_only=True, slots=False)
class SetKeybindingParams(ModeParams):
    keybinding: Chord | None


@attrs.frozen(kw_only=True, slots=False)
class SaveParams(Params):
    definition: dict[str, Any]
    scope: Scope


@attrs.frozen(kw_only=True, slots=False)
class CreateParams(Params):
    name: Name
    scope: Scope


@attrs.frozen(kw_only=True, slots=False)
class DeleteParams(ModeParams):
    scope: Scope | None = None


@attrs.frozen(kw_only=True, slots=False)
class StartRunParams(AnyModeParams):
    prompt: str
    agent: str | None = None
    models: list[str] | None = None
    count: Natural | None = None
    allow: list[str] | None = None
    include_uncommitted: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class RunParams(Params):
    id: str


@attrs.frozen(kw_only=True, slots=False)
class RunFileParams(RunParams):
    path: str


@attrs.frozen(kw_only=True, slots=False)
class RunLogsParams(RunParams):
    offset: Natural | None = None


@attrs.frozen(kw_only=True, slots=False)
class FollowUpParams(RunParams):
    prompt: str


@attrs.frozen(kw_only=True, slots=False)
class TakeRunParams(RunParams):
    allow_protected: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class SwitchParams(ModeParams):
    agent: Name | None = None
    all: bool | None = None


@attrs.frozen(kw_only=True, slots=False)
class AllowOnceParams(Params):
    id: str | None = None


@attrs.frozen(kw_only=True, slots=False)
class LogParams(Params):
    agent: Name | None = None
    since: Since | None = None
    limit: Natural | None = None
    kinds: list[str] | None = None

"""What our MCP tools return, beyond the protocol's own results."""

from typing import NotRequired

from typing_extensions import TypedDict  # before Python 3.12, pydantic can nest only this one

from lsp_server.model.approvals import Outcome
from lsp_server.protocol.results import RunView, SwitchResultView


class SwitchReply(SwitchResultView):
    instructions: NotRequired[str]  # those of the new mode


class ExceptionReply(TypedDict):
    outcome: Outcome
    message: str


class CurrentMode(TypedDict):
    mode: str
    name: str
    instructions: str


class ModeOffer(TypedDict):
    slug: str
    name: str
    whenToUse: str | None
    allows: list[str]


class ModeOffers(TypedDict):
    current: str
    modes: list[ModeOffer]


class TaskReply(RunView):
    result: NotRequired[str]  # once the run has stopped
    changed: NotRequired[list[str]]


class AppliedPaths(TypedDict):
    applied: list[str]

"""Something that happened in a workspace, as its history keeps it."""

from typing import Literal, NamedTuple, TypedDict

from lsp_server.model.approvals import Outcome
from lsp_server.model.rules import Rule
from lsp_server.model.runs import RunStatus

EventKind = Literal["switch", "request", "outcome", "denial", "widened", "agent", "run"]
SwitchCause = Literal["user", "agent", "fallback", "restored"]


class EventDetails(TypedDict, total=False):
    """The comment beside each key names the kinds of event that have it."""

    id: str  # request, outcome: the approval's; run: the run's
    outcome: Outcome  # outcome
    status: RunStatus  # run
    name: str  # agent
    mode: str  # switch, widened
    previous: str  # switch
    cause: SwitchCause  # switch
    lost: str | None  # switch: the mode that the session fell back from
    asker: str | None  # switch, denial
    tool: str  # denial
    rule: Rule  # denial
    reason: str  # denial
    gains: list[str]  # widened
    is_expected: bool  # widened: the user chose it


class Event(NamedTuple):
    id: int
    session: str
    at: float
    kind: EventKind
    details: EventDetails

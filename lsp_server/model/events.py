"""Something that happened in a workspace, as its history keeps it."""

from typing import Literal, NamedTuple, TypedDict

from lsp_server.model.approvals import Outcome
from lsp_server.model.denials import Life
from lsp_server.model.rules import Rule, Verdict
from lsp_server.model.runs import RunStatus

EventKind = Literal[
    "switch",
    "request",
    "outcome",
    "denial",
    "call",
    "exception",
    "revoked",
    "widened",
    "loosened",
    "agent",
    "run",
    "breach",
    "discard",
    "undo",
    "unrecorded",
]
SwitchCause = Literal["user", "agent", "fallback", "restored", "inherited", "renamed"]
CallResult = Literal["ran", "failed", "not-run"]  # what the agent made of a call that we let pass


class LimitPlace(TypedDict):
    """How to find a limit in its file, which may have changed since."""

    file: str | None  # None for a built-in
    mode: str | None
    texts: list[str]  # to look for, the best first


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
    asker: str | None  # switch, request, denial, call, exception, breach, discard, undo: the agent's name
    agent: str | None  # the same, and agent: its conversation's id
    tool: str  # denial, call
    paths: list[str]  # denial, call, breach, discard
    command: str | None  # denial, call
    server: str | None  # denial, call
    decision: Verdict  # denial, call
    rule: Rule  # denial, call
    result: CallResult  # call, once the agent has said
    exit_code: int | None  # call, with its result
    reason: str  # denial
    limit: LimitPlace  # denial
    denial: int  # exception, revoked: the grant's id
    life: Life  # exception
    gains: list[str]  # widened
    is_expected: bool  # widened, loosened: the user chose it
    is_retained: bool  # widened, loosened: the earlier limits hold until the user accepts it
    text: str  # loosened, breach, discard, undo, unrecorded: what the user is told
    visited: str | None  # request, outcome, denial, call: the root of another workspace that the call touches


class Event(NamedTuple):
    id: int
    workspace: str
    session: str
    at: float
    kind: EventKind
    details: EventDetails

"""A request that waits for the user: an agent's SWITCH_MODE, or one tool call."""

from typing import Literal, NamedTuple

from lsp_server.model.rules import Rule

ApprovalKind = Literal["switch", "tool"]
Outcome = Literal["approved", "rejected", "timeout", "cancelled", "superseded", "unchanged", "refused"]


class Preview(NamedTuple):
    """A tool call as the user should read it before they answer."""

    language: Literal["diff", "shellscript", "json"]
    text: str


class Approval(NamedTuple):
    id: str
    workspace: str
    session: str
    kind: ApprovalKind
    asker: str
    title: str
    reason: str
    grants: tuple[str, ...]
    expires_at: float
    subject: str  # the target's slug, or a digest of the tool call
    mode_digest: str  # of the definitions that the user is being asked about
    rule: Rule | None = None  # why a tool call needs asking
    request_key: str | None = None  # requests that share one join
    outcome: Outcome | None = None
    expires_at_uptime: float | None = None  # the deadline again, on a clock that nobody can set back
    conversation: str | None = None  # the asker's
    others: tuple[str, ...] = ()  # the other agents that are at work in the session
    denial: int | None = None  # the one that an exception is asked for
    preview: Preview | None = None  # kept only while it is pending
    visited: str | None = None  # the root of another workspace, whose files the call touches
    server: str | None = None  # of an MCP call, if the user may allow all its tools
    is_missed: bool = False  # it timed out, and the user has neither granted nor dismissed it

    @property
    def action(self) -> str:
        """What it asks for, as in `run "npm test"`. Where no text is stored, that is vague."""
        if not self.title:
            return f"switch to {self.subject}" if self.kind == "switch" else "make a call"
        return self.title[0].lower() + self.title[1:].removesuffix("?")


class Answer(NamedTuple):
    approve: bool
    only: bool | None = None  # a switch is for the asker alone. By default it is, while others are at work
    remember: bool = False  # the call passes until the mode changes
    server: bool = False  # and so does the asker's use of that MCP server

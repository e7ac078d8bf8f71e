"""A call that was denied. The user can make an exception for it, which lets exactly that call pass once."""

from typing import Literal, NamedTuple

from lsp_server.model.approvals import Preview
from lsp_server.model.rules import Rule

DenialState = Literal["denied", "allowed", "used"]


class Denial(NamedTuple):
    id: int  # of its event
    workspace: str
    session: str
    conversation: str | None
    asker: str
    key: str  # a digest of the agent, the call and the mode
    mode_digest: str
    call_digest: str  # of the call in full, by which an agent can prove what that was
    rule: Rule
    summary: str = ""  # the call in a few words; empty if no text may be stored
    shown: str = ""  # the call in full; likewise
    state: DenialState = "denied"
    expires_at: float = 0
    expires_at_uptime: float = 0
    paths: tuple[str, ...] = ()  # if the exception is only for a confined command to write these
    preview: Preview | None = None

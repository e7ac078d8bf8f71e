"""A call that was denied, and what the user grants beyond a mode."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from lsp_server.model.approvals import Preview
from lsp_server.model.rules import Rule

# For one call; until a deadline; until the mode changes; or written into a file.
Life = Literal["once", "timed", "mode", "always"]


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
    repeat_keys: tuple[str, ...] = ()  # as `key`, but for the command, the MCP tool or each file
    approval: str | None = None  # the one that the call waited for in vain
    # These are empty if no text may be stored.
    summary: str = ""  # the call in a few words
    shown: str = ""  # the call in full
    call: str = ""  # its fields as JSON, unless it is long
    preview: Preview | None = None


class Addition(NamedTuple):
    """Entries that were added to a list or a pattern, in a mode or in the settings."""

    file: str
    mode: str | None  # None for the settings
    key: str
    values: tuple[str, ...]
    adds_group: bool = False  # the mode did not have the group that the key limits
    inherited: Mapping[
        str, Any
    ] = {}  # the keys and the group that are copied from its parent, to be added to


class Grant(NamedTuple):
    id: int  # of the denial that it lifts, or else of its own event
    workspace: str  # empty for a change to the global modes or the settings
    session: str
    conversation: str | None  # None if it is for the whole session
    asker: str
    life: Life
    keys: tuple[str, ...]  # of the calls that it lets pass
    summary: str  # what those do; empty if no text may be stored
    rule: Rule | None = None  # the one that it lifts
    paths: tuple[str, ...] = ()  # if it only lets a confined command write these
    expires_at: float | None = None
    expires_at_uptime: float | None = None
    is_used: bool = False
    addition: Addition | None = None

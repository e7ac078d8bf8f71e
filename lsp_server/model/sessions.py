"""A session, which holds a current mode, and the agents' conversations that work under one."""

import re
from typing import Literal, NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.model.runs import Run
from lsp_server.model.words import one_line

# The names of the sessions that we make: for one conversation, and for one `exec`.
OWN_PREFIX, EXEC_PREFIX = "agent-", "exec-"

AgentStatus = Literal["working", "waiting", "idle", "ended"]  # `waiting` is for the user

_WITHIN = "::"  # parts a conversation's id from that of a subagent within it


def is_made_by_us(session: str) -> bool:
    return re.fullmatch(f"({OWN_PREFIX}|{EXEC_PREFIX})[0-9a-f]{{8}}", session) is not None


def short_id(conversation: str | None) -> str:
    """Return the end of a conversation's id. Ids that hold a time all start alike."""
    return one_line((conversation or "")[-8:])


def subagent_id(conversation: str, name: str) -> str:
    return f"{main_id(conversation)}{_WITHIN}{name}"


def main_id(id: str | None) -> str:
    """Return the id of the conversation within which a subagent works. Any other id is returned as it is."""
    return (id or "").partition(_WITHIN)[0]


class Origin(NamedTuple):
    """Who started a subagent, and as what."""

    parent: str  # a conversation's id
    type: str | None
    mode: str | None  # the slug that the type names, if it named one at the time


class Conversation(NamedTuple):
    """One chat with one agent, or the work of one subagent."""

    id: str | None  # the agent's own. Without one, a conversation is not stored
    workspace: str
    session: str  # the one that the agent was started in
    agent: str
    briefed: str | None = None  # a digest of what its model was last told
    own_session: str | None = None  # set while the user has given it a mode of its own
    folder: str = ""  # where it last worked
    title: str | None = None  # the start of its first prompt
    last_seen: float = 0
    status: AgentStatus = "idle"
    origins: tuple[Origin, ...] = ()  # a subagent's. Where its agent does not say which it has, it gets each
    began_in: str | None = None  # where a subagent made its first call
    turn: int = 0  # how many prompts it has had

    @property
    def origin(self) -> Origin | None:
        """The likeliest of a subagent's origins."""
        return self.origins[-1] if self.origins else None

    @property
    def session_in_force(self) -> str:
        return self.own_session or self.session

    @property
    def has_own_mode(self) -> bool:
        return is_made_by_us(self.session_in_force)

    @property
    def label(self) -> str:
        return f"{self.agent} {short_id(self.id)}"


class Sighting(NamedTuple):
    """The latest call of the hook in a session."""

    name: str
    at: float


class Session(NamedTuple):
    name: str
    deciders: tuple[Mode, ...]  # its mode, then any ceilings
    fell_back_from: str | None = None
    agent_seen: Sighting | None = None
    run: Run | None = None  # the background run whose session this is
    widened: tuple[str, ...] = ()  # what was added to its mode's definition since the user picked it
    inherited_from: str | None = None  # the root of the parent whose session it follows
    picked_in: str | None = None  # the root of the ancestor in which that session's mode was chosen
    retained: tuple[str, ...] = ()  # the slugs of the ceilings that hold until the user accepts their end
    subagent: str | None = None  # the id of the subagent for which it has been narrowed

    @property
    def mode(self) -> Mode:
        return self.deciders[0]

    @property
    def chosen(self) -> str:
        """The slug that the user picked, which is not `mode`'s after a fallback."""
        return self.fell_back_from or self.mode.slug

"""A session, which holds a current mode, and the agents' conversations that work under one."""

from typing import NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.model.runs import Run


class Conversation(NamedTuple):
    """One chat with one agent."""

    workspace: str
    session: str
    agent: str
    briefed: str | None = None  # a digest of what its model was last told


class Sighting(NamedTuple):
    """The latest call of the hook in a session."""

    name: str
    at: float


class Session(NamedTuple):
    name: str
    deciders: tuple[Mode, ...]  # its mode, then any ceilings
    fell_back_from: str | None = None
    missed_request: str | None = None
    agent_seen: Sighting | None = None
    run: Run | None = None  # the background run whose session this is
    widened: tuple[str, ...] = ()  # what its mode's definition has come to grant since the user picked it

    @property
    def mode(self) -> Mode:
        return self.deciders[0]

    @property
    def chosen(self) -> str:
        """The slug that the user picked, which is not `mode`'s after a fallback."""
        return self.fell_back_from or self.mode.slug

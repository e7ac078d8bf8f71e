"""What happened in a workspace and its descendants, as a user would ask for it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from lsp_server.conversations import roster
from lsp_server.model.events import Event
from lsp_server.workspace.workspace import Workspace


class EventFilter(NamedTuple):
    agent: str | None = None  # a conversation's id, an end of that, or an agent's name
    session: str | None = None
    since: float = 0
    kinds: Collection[str] | None = None
    hides_reading: bool = False

    def selected(self, workspace: Workspace, events: Iterable[Event]) -> list[Event]:
        return [event for event in events if self._takes(event) and is_news(workspace, event)]

    def _takes(self, event: Event) -> bool:
        if event.at < self.since or self.session not in (None, event.session):
            return False
        if self.kinds is not None and event.kind not in self.kinds:
            return False
        if self.hides_reading and event.details.get("rule") == "read-only-command":
            return False
        id, name = event.details.get("agent"), event.details.get("asker") or event.details.get("name")
        return self.agent is None or roster.matches(id, name, self.agent)


def is_news(workspace: Workspace, event: Event) -> bool:
    """Whether an event says more than that a descendant has followed a switch."""
    return event.workspace == workspace.root or event.details.get("cause") != "inherited"

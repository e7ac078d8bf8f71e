"""Who makes a call or a request."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from lsp_server import store
from lsp_server.conversations import subagents
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line
from lsp_server.workspace.workspace import Workspace


class Asker(NamedTuple):
    workspace: Workspace
    session: str
    name: str | None = None
    tool_call_id: str | None = None
    timeout_seconds: float | None = None
    conversation: str | None = None
    # What the call holds beyond its tool, paths and command, such as an edit's text.
    input: Mapping[str, object] = {}
    hook: str | None = None  # the name under which the hook that asks was installed
    result_key: str | None = None  # under which the agent will report the call's result, if it will
    began_in: str | None = None  # a subagent's first folder
    # The asks that the agent's own permissions answer. The rest become approvals.
    own_asks: Literal["none", "ordinary", "all"] = "none"
    can_wait: bool = True  # for an approval. If not, the call is denied, and it may ask for an exception

    @property
    def shown(self) -> str:
        return one_line(self.name or "", 60) or "An agent"

    def current_session(self) -> Session:
        """Return its session. An answer may have given it one of its own since it asked."""
        conversation = store.conversations.get(self.workspace.database, self.conversation or "")
        if conversation is None:
            return self.workspace.session(self.session)
        return subagents.session_of(self.workspace, conversation)

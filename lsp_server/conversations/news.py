"""Telling an agent what has happened to its files. It hears at its next call."""

from lsp_server import store
from lsp_server.model.sessions import Conversation
from lsp_server.workspace.workspace import Workspace


def tell(workspace: Workspace, agent: str, text: str) -> None:
    store.news.add(workspace.database, agent, f"agent-modes: {text}", workspace.process.clock())


def take(workspace: Workspace, conversation: Conversation) -> str:
    if conversation.id is None or workspace.process.is_read_only:
        return ""
    return "\n\n".join(store.news.take(workspace.database, conversation.id))

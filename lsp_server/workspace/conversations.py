"""Agents at work: which workspace and session each conversation belongs to."""

import json
import os
from collections.abc import Mapping

from lsp_server import store
from lsp_server.model import limits
from lsp_server.model.runs import SESSION_PREFIX
from lsp_server.model.sessions import Conversation, Sighting
from lsp_server.system import disk
from lsp_server.system.paths import below
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

_SIGHTING_SECONDS = 10  # between writes, so that most hook calls only read


def home_of(host: Host, folder: str, session: str) -> Conversation:
    """Return where an agent that starts in `folder` belongs. In a run's worktree, that is the run's session."""
    inside = below(os.path.realpath(folder), host.folders.runs)
    if inside and (run := store.runs.get(host.database, inside.partition("/")[0])):
        return Conversation(run.workspace, run.session, agent="")
    return Conversation(host.workspace(folder).root, session, agent="")


def register(
    host: Host, id: str | None, folder: str, session: str, agent: str
) -> tuple[Workspace, Conversation]:
    """Note a call of the hook. A conversation stays where it was first seen, so that `cd` cannot shed its mode."""
    known = store.conversations.get(host.database, id) if id else None
    conversation = (known or home_of(host, folder, session))._replace(agent=agent)
    if not conversation.session.startswith(SESSION_PREFIX):
        conversation = conversation._replace(session=session)
    workspace = host.workspace_at(conversation.workspace)

    seen, now = workspace.session(conversation.session).agent_seen, host.clock()
    is_new_agent = seen is None or seen.name != agent
    is_old_sighting = seen is not None and abs(now - seen.at) > _SIGHTING_SECONDS
    if is_new_agent or is_old_sighting or (id and conversation != known):
        with workspace.changing() as state:
            if id:
                store.conversations.put(host.database, id, conversation)
            store.conversations.put_sighting(
                host.database, state.root, conversation.session, Sighting(agent, now)
            )
            if is_new_agent:
                state.log(conversation.session, "agent", name=agent)
    return workspace, conversation


def note_briefing(workspace: Workspace, id: str | None, conversation: Conversation, text: str) -> bool:
    """Record what a conversation's model is told. Return whether that differs from the last time."""
    digest = disk.digest(text.encode())
    if id and digest != conversation.briefed:
        store.conversations.put(workspace.database, id, conversation._replace(briefed=digest))
    return digest != conversation.briefed


def announce_call(
    workspace: Workspace, caller: Conversation, tool: str, arguments: Mapping[str, object]
) -> None:
    """Leave word of who is calling our MCP server. The hook sees the call first, and the server is told nothing."""
    expiry = workspace.process.clock() + limits.APPROVAL_SECONDS
    store.conversations.announce_call(workspace.database, _call_key(tool, arguments), caller, expiry)


def caller_of(
    host: Host, id: str | None, tool: str, arguments: Mapping[str, object], default: Conversation
) -> Conversation:
    """Return who made a call to our MCP server: the conversation `id`, or else the one that announced it."""
    with host.database.writing():
        named = store.conversations.get(host.database, id) if id else None
        key = _call_key(tool, arguments)
        announced = store.conversations.claim_call(host.database, key, named or default, host.clock())
    return named or announced or default


def _call_key(tool: str, arguments: Mapping[str, object]) -> str:
    named = [arguments.get(key) or None for key in ("mode", "reason", "tool")]
    return disk.digest(json.dumps([tool, *named]).encode())

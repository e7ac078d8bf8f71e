"""The agents that are at work in a workspace and its descendants, and the mode that each is in."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from lsp_server import store
from lsp_server.agents import AGENTS
from lsp_server.model import limits
from lsp_server.model.grants import is_wider
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import AgentStatus, Conversation, Session, is_made_by_us, main_id, short_id
from lsp_server.model.words import one_line, quoted, series
from lsp_server.system import disk
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

IDLE_SECONDS = 24 * 3600  # after which an agent is no longer listed, and a session that we made expires
_ACTIVE_SECONDS = 3600  # for which it counts as being at work
_ENDED_SUBAGENT_SECONDS = 600  # for which one stays listed
_TASK_CHARACTERS = 24


class ListedAgent(NamedTuple):
    conversation: Conversation
    session: Session
    changed_files: int = 0  # with those of its subagents


def recent(workspace: Workspace) -> list[ListedAgent]:
    """Return the agents here and in descendants, the latest first. Each is followed by its subagents."""
    since, found = workspace.process.clock() - IDLE_SECONDS, []
    stores_text = workspace.state().settings.stores_text
    for root in store.workspaces.family(workspace.database, workspace.root):
        conversations = store.conversations.seen_since(workspace.database, root, since)
        if not (home := conversations and workspace.relative_at(root)):
            continue
        state = home.state()
        for stored in conversations:
            name = stored.session_in_force
            conversation = stored._replace(
                status=_status(state, stored), title=stored.title if stores_text else None
            )
            run = state.run_of(name)
            if not (_is_long_gone(state, conversation) or (run and run.status == "archived")):
                session = state.narrowed_by(stored, state.session_or_new(name))
                changed = store.changes.files_of(workspace.database, stored.id or "")
                found.append(ListedAgent(conversation, session, len(changed)))
    found.sort(key=lambda agent: -agent.conversation.last_seen)
    return list(_under(None, found))


def parent_among(agents: Sequence[ListedAgent], conversation: Conversation) -> str | None:
    """Return the id of the agent under which a subagent is listed."""
    parent = conversation.origin and conversation.origin.parent
    return parent if parent and any(each.conversation.id == parent for each in agents) else None


def _under(parent: str | None, agents: Sequence[ListedAgent]) -> Iterator[ListedAgent]:
    for agent in agents:
        if parent_among(agents, agent.conversation) == parent:
            yield agent
            yield from _under(agent.conversation.id, agents)


def _status(state: State, conversation: Conversation) -> AgentStatus:
    """Return the stored status, unless more is known. An agent that is killed or interrupted says nothing."""
    if any(approval.conversation == conversation.id for approval in state.pending):
        return "waiting"
    parent = conversation.origin and store.conversations.get(state.database, conversation.origin.parent)
    if parent and parent.status == "ended" and parent.last_seen >= conversation.last_seen:
        return "ended"
    if conversation.status == "working" and state.process.clock() - conversation.last_seen > _ACTIVE_SECONDS:
        return "idle"
    return conversation.status


def _is_long_gone(state: State, conversation: Conversation) -> bool:
    is_over = conversation.origin is not None and conversation.status == "ended"
    return is_over and state.process.clock() - conversation.last_seen > _ENDED_SUBAGENT_SECONDS


def at_work(workspace: Workspace) -> list[ListedAgent]:
    """Return the agents that have not ended, without the subagents within them."""
    return [
        agent
        for agent in recent(workspace)
        if agent.conversation.status != "ended" and agent.conversation.id == main_id(agent.conversation.id)
    ]


def active_anywhere(workspace: Workspace) -> list[Conversation]:
    """Return the agents of any workspace that have worked within the hour, and have not ended."""
    return store.conversations.active_since(workspace.database, workspace.process.clock() - _ACTIVE_SECONDS)


def find(workspace: Workspace, key: str) -> Conversation:
    """Find an agent by its id, or by an end of its id or a name that only one recent agent has."""
    exact = store.conversations.get(workspace.database, key)
    if exact and workspace.relative_at(exact.workspace):
        return exact
    return one_among([agent.conversation for agent in recent(workspace)], key)


def one_among(conversations: Sequence[Conversation], key: str) -> Conversation:
    found = [each for each in conversations if each.id == key]
    found = found or [each for each in conversations if matches(each.id, each.agent, key)]
    found = [each for each in found if not each.origin] or found
    if not found:
        raise Refusal(
            "unknown-agent", f"There is no agent {quoted(key)} here. `agent-modes agents` lists them."
        )
    if len(found) > 1:
        raise Refusal(
            "unknown-agent", f"{quoted(key)} could be {series((each.label for each in found[:9]), 'or')}."
        )
    return found[0]


def matches(id: str | None, name: str | None, key: str) -> bool:
    """Whether a key names an agent or, for a subagent, the conversation that it works within."""
    if key in (id, main_id(id), name):
        return True
    return (
        id is not None
        and len(key) >= 4
        and (id.startswith(key) or id.endswith(key) or main_id(id).endswith(key))
    )


def distinction(workspace: Workspace, id: str | None) -> str:
    """Return what tells an agent from others of its name in its workspace: its task, or else its id."""
    if (own := store.conversations.get(workspace.database, main_id(id))) is None:
        return ""
    since = workspace.process.clock() - IDLE_SECONDS
    neighbours = store.conversations.seen_since(workspace.database, own.workspace, since)
    namesakes = [
        each for each in neighbours if each.agent == own.agent and each.id != own.id and not each.origin
    ]
    if not namesakes:
        return ""
    is_telling = (
        own.title and workspace.state().settings.stores_text and _task(own) not in map(_task, namesakes)
    )
    return f'on "{_task(own)}"' if is_telling else short_id(own.id)


def _task(conversation: Conversation) -> str:
    return one_line(conversation.title or "", _TASK_CHARACTERS).replace('"', "'")


def wider_than(workspace: Workspace, session: Session) -> list[ListedAgent]:
    """Return the agents that may do more than `session` allows. A run is left out: it has its own copy."""
    others = (agent for agent in at_work(workspace) if not agent.session.run)
    return [agent for agent in others if is_wider(agent.session.deciders, session.deciders)]


def others_at_work(workspace: Workspace, session: str, but: str | None) -> list[Conversation]:
    """Return the other agents that a switch of a session here would reach."""
    since = workspace.process.clock() - _ACTIVE_SECONDS
    found = []
    for conversation, theirs, _ in at_work(workspace):
        if conversation.id == main_id(but) or conversation.last_seen < since or theirs.name != session:
            continue
        follows = theirs.picked_in is not None and workspace.descends_from(theirs.picked_in)
        if conversation.workspace == workspace.root or follows:
            found.append(conversation)
    return found


def installed_hooks(workspace: Workspace) -> list[str]:
    """Return the agents whose own or shared configuration names our hook. `doctor` checks it in full."""
    home = workspace.process.folders.home
    return [
        name
        for name, agent in AGENTS.items()
        if any(_names_hook(path, name) for path in agent.hooks_file.paths(home, os.environ, workspace.root))
    ]


def _names_hook(path: str, agent: str) -> bool:
    with suppress(OSError):
        return re.search(rf'hook[ ",]+{agent}\b'.encode(), disk.read(path, limits.FILE_BYTES)) is not None
    return False


def last_call_of(workspace: Workspace, agent: str) -> float | None:
    """Return when an agent of some name last called the hook, in any workspace."""
    return store.conversations.last_seen(workspace.database, agent)


def sessions_in_use(workspace: Workspace) -> list[Session]:
    """Return a workspace's sessions, without those that we made and that have since expired."""
    state = workspace.state()
    names = [stored.name for stored in store.sessions.all_in(state.database, state.root)]
    return [session for name in names if (session := state.session(name)) and not has_expired(state, session)]


def has_expired(state: State, session: Session) -> bool:
    if not is_made_by_us(session.name):
        return False
    stored = store.sessions.get(state.database, state.root, session.name)
    times = [stored and stored.picked_at, session.agent_seen and session.agent_seen.at]
    return state.process.clock() - max(time or 0 for time in times) > IDLE_SECONDS

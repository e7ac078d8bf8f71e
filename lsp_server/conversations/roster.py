"""The agents that are at work in a workspace and its descendants, and the mode that each is in."""

from typing import NamedTuple

from lsp_server import store
from lsp_server.model.grants import is_wider
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation, Session, is_made_by_us
from lsp_server.model.words import quoted, series
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

IDLE_SECONDS = 24 * 3600  # after which an agent is no longer listed, and a session that we made expires
_ACTIVE_SECONDS = 3600  # for which it counts as being at work


class ListedAgent(NamedTuple):
    conversation: Conversation
    session: Session


def recent(workspace: Workspace) -> list[ListedAgent]:
    """Return the agents here and in descendants, the latest first."""
    since, found = workspace.process.clock() - IDLE_SECONDS, []
    stores_text = workspace.state().settings.stores_text
    for root in store.workspaces.family(workspace.database, workspace.root):
        conversations = store.conversations.seen_since(workspace.database, root, since)
        if not (home := conversations and workspace.relative_at(root)):
            continue
        state = home.state()
        for conversation in conversations:
            name = conversation.session_in_force
            session = state.session_or_new(name)
            if (run := state.run_of(name)) and run.status == "archived":
                continue
            found.append(
                ListedAgent(conversation if stores_text else conversation._replace(title=None), session)
            )
    return sorted(found, key=lambda agent: -agent.conversation.last_seen)


def find(workspace: Workspace, key: str) -> Conversation:
    """Find an agent by its id, or by an end of its id or a name that only one recent agent has."""
    exact = store.conversations.get(workspace.database, key)
    if exact and workspace.relative_at(exact.workspace):
        return exact
    found = [
        agent.conversation
        for agent in recent(workspace)
        if matches(agent.conversation.id, agent.conversation.agent, key)
    ]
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
    if key in (id, name):
        return True
    return id is not None and len(key) >= 4 and (id.startswith(key) or id.endswith(key))


def wider_than(workspace: Workspace, session: Session) -> list[ListedAgent]:
    """Return the agents that may do more than `session` allows. A run is left out: it has its own copy."""
    others = (agent for agent in recent(workspace) if not agent.session.run)
    return [agent for agent in others if is_wider(agent.session.deciders, session.deciders)]


def others_at_work(workspace: Workspace, session: str, but: str | None) -> list[Conversation]:
    """Return the other agents that a switch of a session here would reach."""
    since = workspace.process.clock() - _ACTIVE_SECONDS
    found = []
    for conversation, theirs in recent(workspace):
        if conversation.id == but or conversation.last_seen < since or theirs.name != session:
            continue
        follows = theirs.picked_in is not None and workspace.descends_from(theirs.picked_in)
        if conversation.workspace == workspace.root or follows:
            found.append(conversation)
    return found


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

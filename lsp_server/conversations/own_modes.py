"""Giving one agent a mode of its own, which is a session of its own, and bringing all agents back to one."""

import os

from lsp_server import store
from lsp_server.conversations import roster
from lsp_server.model.events import SwitchCause
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import (
    EXEC_PREFIX,
    OWN_PREFIX,
    Conversation,
    Session,
    is_made_by_us,
    main_id,
    short_id,
)
from lsp_server.workspace import sessions
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace


def switch_agent(workspace: Workspace, key: str, slug: str) -> tuple[Workspace, Session]:
    """Make the user's own switch, for one agent. Return its workspace and its session."""
    conversation = roster.find(workspace, key)
    if conversation.origin:
        why = f"{conversation.label} is a subagent, and its mode follows from its parent's."
        raise Refusal("unknown-agent", f"{why} Switch {short_id(conversation.origin.parent)} instead.")
    home = workspace.open_root(conversation.workspace)
    with home.changing() as state:
        return home, enter_alone(home, conversation, state.catalog.require(slug), "user")


def enter_alone(workspace: Workspace, conversation: Conversation, mode: Mode, cause: SwitchCause) -> Session:
    """Switch one conversation and the subagents within it, inside a transaction."""
    conversation = store.conversations.get(workspace.database, main_id(conversation.id)) or conversation
    state, session = workspace.state(), workspace.session(conversation.session_in_force)
    if not (is_made_by_us(conversation.own_session or "") or session.run):
        name = new_name(OWN_PREFIX)
        store.grants.end_for_agent(
            state.database, conversation.id or name
        )  # or they would return if it rejoins
        store.conversations.put(state.database, conversation._replace(own_session=name))
        if session.agent_seen:
            seen = session.agent_seen._replace(name=conversation.agent, at=conversation.last_seen)
            store.conversations.put_sighting(state.database, state.root, name, seen)
        session = session._replace(name=name)
    return sessions.enter(state, session, mode, cause, conversation.agent, conversation.id)


def rejoin(workspace: Workspace, key: str, shared: str) -> tuple[Workspace, Session]:
    """End an agent's own mode. One that `exec` started joins the session `shared`."""
    found = roster.find(workspace, key)
    home = workspace.open_root(found.workspace)
    with home.changing() as state:
        agent = store.conversations.get(state.database, main_id(found.id)) or found
        if not agent.has_own_mode:
            raise Refusal("unknown-agent", f"{agent.label} has no mode of its own.")
        own = home.session(agent.session_in_force)
        if agent.own_session:
            sessions.end(state, own)
        agent = agent._replace(own_session=shared if is_made_by_us(agent.session) else None)
        store.conversations.put(state.database, agent)
        joined = home.session(agent.session_in_force)
        state.log(
            joined.name,
            "switch",
            mode=joined.mode.slug,
            previous=own.mode.slug,
            cause="user",
            lost=joined.fell_back_from,
            asker=agent.agent,
            agent=agent.id,
        )
        return home, joined


def switch_all(workspace: Workspace, name: str, slug: str) -> Session:
    """Make the user's own switch, for every agent here and in descendants. Runs keep their modes."""
    roots = store.workspaces.family(workspace.database, workspace.root)
    descendants = [each for root in roots if root != workspace.root and (each := workspace.relative_at(root))]
    names = {name}
    for member in (workspace, *descendants):
        member.state()  # so that no file is parsed in the transaction
    with workspace.changing():
        workspace.state().catalog.require(slug)
        for member in (workspace, *descendants):
            with member.changing() as state:
                names |= _gather(state, name)
        for used in sorted(names):
            workspace.switch(used, slug)
        for member in descendants:
            with member.changing() as state:
                for session in filter(None, map(state.session, sorted(names))):
                    if session.retained or not session.inherited_from:
                        sessions.follow_parent(state, session)
    return workspace.session(name)


def pick_again(workspace: Workspace, slug: str) -> None:
    """Put each session here and in descendants that has fallen back from a mode into that mode as it now is."""
    roots = store.workspaces.family(workspace.database, workspace.root)
    for member in filter(None, map(workspace.relative_at, roots)):
        for session in roster.sessions_in_use(member):
            if session.fell_back_from == slug and not session.inherited_from:
                member.switch(session.name, slug)


def new_name(prefix: str) -> str:
    return prefix + os.urandom(4).hex()


def begin_for_exec(workspace: Workspace, slug: str) -> Session:
    return workspace.begin_session(new_name(EXEC_PREFIX), slug)


def _gather(state: State, name: str) -> set[str]:
    """End the sessions that single conversations have. Return the names of the others that agents use."""
    used = set()
    for stored in store.sessions.all_in(state.database, state.root):
        session = state.session(stored.name)
        if session is None or session.run or stored.name == name:
            continue
        if is_made_by_us(session.name) and session.name.startswith(OWN_PREFIX):
            sessions.end(state, session)
        elif session.agent_seen or is_made_by_us(session.name):
            used.add(session.name)
    return used

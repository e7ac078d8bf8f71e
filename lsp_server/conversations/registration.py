"""Registering a call of the hook: which workspace and session each conversation belongs to."""

import os
from typing import NamedTuple

from lsp_server import store
from lsp_server.catalog.roots import is_root, nested_projects
from lsp_server.conversations import first_calls, own_modes, roster
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.grants import is_wider
from lsp_server.model.runs import SESSION_PREFIX
from lsp_server.model.sessions import OWN_PREFIX, Conversation, Sighting, is_made_by_us
from lsp_server.model.words import one_line
from lsp_server.store.sessions import StoredSession
from lsp_server.system import disk
from lsp_server.system.paths import below
from lsp_server.workspace import sessions
from lsp_server.workspace.fallback import with_ceilings
from lsp_server.workspace.host import Host
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

_SIGHTING_SECONDS = 10  # between writes, so that most reads of an agent write nothing
_TITLE_CHARACTERS = 80


class Visit(NamedTuple):
    """What one call of the hook tells of its conversation."""

    id: str | None
    agent: str
    session: str  # from the agent's environment
    home: str  # the folder that it was started in
    folder: str | None  # where it works now. None if a subagent calls
    prompt: str | None


def home_of(host: Host, folder: str, session: str) -> Conversation:
    """Return where an agent that starts in `folder` belongs. In a run's worktree, that is the run's session."""
    inside = below(os.path.realpath(folder), host.folders.runs)
    if inside and (run := store.runs.get(host.database, inside.partition("/")[0])):
        return Conversation(None, run.workspace, run.session, agent="")
    return Conversation(None, host.workspace(folder).root, session, agent="")


def register(host: Host, visit: Visit) -> tuple[Workspace, Conversation]:
    """Note a call of the hook. A conversation stays where it was first seen, so that `cd` cannot shed its mode."""
    known = _known(host, visit)
    start = known or _first_seen(host, visit)
    workspace = host.workspace_at(start.workspace)
    state = workspace.state()
    conversation = _updated(state, start, visit)
    session = state.session(conversation.session_in_force) or workspace.session(conversation.session_in_force)
    seen, now = session.agent_seen, host.clock()
    last_seen = conversation.last_seen if visit.id else seen and seen.at
    is_fresh = seen and seen.name == visit.agent and abs(now - (last_seen or 0)) <= _SIGHTING_SECONDS
    if is_fresh and conversation == start and (known or not visit.id):
        return workspace, conversation
    with workspace.changing() as state:
        # Read it again, since the user may just have given it a mode of its own.
        start = store.conversations.get(host.database, visit.id or "") or start
        conversation = _after_idling(workspace, _updated(state, start, visit))._replace(last_seen=now)
        conversation = _after_returning(workspace, conversation, start.session)
        name = conversation.session_in_force
        if visit.id:
            store.conversations.put(host.database, conversation)
        store.conversations.put_sighting(host.database, state.root, name, Sighting(visit.agent, now))
        if seen is None or (known is None if visit.id else seen.name != visit.agent):
            state.log(name, "agent", name=visit.agent, asker=visit.agent, agent=visit.id)
    if visit.id and not (known or host.is_read_only):
        first_calls.remove(host.folders, visit.id)
        _read_nested_projects(workspace)
    return workspace, conversation


def note_briefing(workspace: Workspace, conversation: Conversation, text: str) -> bool:
    """Record what a conversation's model is told. Return whether that differs from the last time."""
    digest = disk.digest(text.encode())
    if conversation.id and digest != conversation.briefed:
        store.conversations.note_briefing(workspace.database, conversation.id, digest)
    return digest != conversation.briefed


def _read_nested_projects(workspace: Workspace) -> None:
    """Store their lists, before a change of branch can take those away unseen."""
    if is_root(workspace.root):
        for root in nested_projects(workspace.root):
            workspace.open_root(root).state()


def _known(host: Host, visit: Visit) -> Conversation | None:
    known = store.conversations.get(host.database, visit.id) if visit.id else None
    if known is None or os.path.isdir(known.workspace):
        return known
    workspace = host.workspace(visit.home)
    with workspace.changing() as state:  # which follows a project that was renamed
        known = store.conversations.get(host.database, visit.id or "") or known
        return known if os.path.isdir(known.workspace) else _rehomed(state, known)


def _first_seen(host: Host, visit: Visit) -> Conversation:
    """Return where a conversation that the store does not know began."""
    noted = first_calls.read(host.folders, visit.id) if visit.id else None
    if noted and os.path.isdir(noted.workspace):
        return noted
    start = home_of(host, visit.home, visit.session)._replace(id=visit.id)
    if visit.id and host.is_read_only:
        first_calls.write(host.folders, start)
    return start


def _rehomed(state: State, conversation: Conversation) -> Conversation:
    """Move a conversation whose workspace is gone, such as a worktree that was removed. It keeps its limits."""
    left = store.sessions.get(state.database, conversation.workspace, conversation.session_in_force)
    here = state.session_or_new(conversation.session)
    conversation = conversation._replace(workspace=state.root, own_session=None)
    had = (*with_ceiling(left.last_mode), *left.ceilings) if left and left.last_mode else ()
    if not had or is_wider(here.deciders, had):
        name = own_modes.new_name(OWN_PREFIX)
        kept = (left or state.new_session(name))._replace(name=name, picked_at=state.process.clock())
        store.sessions.put(state.database, state.root, with_ceilings(kept, (*had, *here.deciders)))
        conversation = conversation._replace(own_session=name)
    store.conversations.put(state.database, conversation)
    return conversation


def _after_returning(workspace: Workspace, conversation: Conversation, earlier: str) -> Conversation:
    """Settle the mode of a conversation that is resumed under another session than it had.

    A new `exec` is the user's choice. Naming no session is not, so then it keeps any limits that it had.
    """
    if conversation.session == earlier:
        return conversation
    if is_made_by_us(conversation.session):
        return conversation._replace(own_session=None)
    had, shared = workspace.session(earlier), workspace.session(conversation.session)
    if (
        conversation.own_session
        or shared.name != DEFAULT_SESSION
        or not is_wider(shared.deciders, had.deciders)
    ):
        return conversation
    state, name = workspace.state(), own_modes.new_name(OWN_PREFIX)
    own = StoredSession(name, had.chosen, last_mode=None, picked_at=state.process.clock())
    sessions.put(state, with_ceilings(own, had.deciders))
    return conversation._replace(own_session=name)


def _updated(state: State, conversation: Conversation, visit: Visit) -> Conversation:
    conversation = conversation._replace(agent=visit.agent, folder=visit.folder or conversation.folder)
    if not conversation.session.startswith(SESSION_PREFIX):
        conversation = conversation._replace(session=visit.session)
    if visit.prompt and not conversation.title and state.settings.stores_text:
        conversation = conversation._replace(title=one_line(visit.prompt[:1_000], _TITLE_CHARACTERS))
    return conversation


def _after_idling(workspace: Workspace, conversation: Conversation) -> Conversation:
    """End a conversation's own session if that has expired, unless the shared one would let it do more."""
    if not conversation.own_session:
        return conversation
    own, shared = workspace.session(conversation.own_session), workspace.session(conversation.session)
    if not roster.has_expired(workspace.state(), own) or is_wider(shared.deciders, own.deciders):
        return conversation
    sessions.end(workspace.state(), own)
    return conversation._replace(own_session=None)

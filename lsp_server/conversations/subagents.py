"""Telling which subagent makes a call, and where it comes from.

Few agents say who started a subagent. So each call that starts one is stored as a delegation, and a subagent that
appears gets the origin of every delegation that could be its own. A wrong guess can then only narrow.
"""

import re
from collections.abc import Iterable

from lsp_server import store
from lsp_server.catalog.catalog import Catalog
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation, Origin, Session, main_id, subagent_id
from lsp_server.model.words import one_line
from lsp_server.store.delegations import Delegation
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

SUBAGENT_ADVICE = "A subagent keeps the limits that it was started with. Report what is left to do."

_SIGHTING_SECONDS = 10  # between writes, so that most reads of a subagent write nothing


def session_of(workspace: Workspace, conversation: Conversation) -> Session:
    return workspace.state().narrowed_by(conversation, workspace.session(conversation.session_in_force))


def owner_of(workspace: Workspace, conversation: Conversation) -> Conversation:
    """Return the conversation that a subagent works for. Any other is its own."""
    parent = conversation.origin and store.conversations.get(workspace.database, conversation.origin.parent)
    return owner_of(workspace, parent) if parent else conversation


def delegate(
    workspace: Workspace, parent: Conversation, type: str | None, call: str, *, is_awaited: bool
) -> Conversation:
    """Note a call that starts a subagent. Return that subagent, as it is expected to appear."""
    origin = _origin(workspace.state(), parent, type)
    expected = _new(parent, call, [origin])
    if workspace.process.is_read_only and (parent.own_session or session_of(workspace, expected).subagent):
        why = "The subagent's limits cannot be stored, since the state folder is locked or read-only."
        raise Refusal("store-unavailable", why)
    delegation = Delegation(None, parent.agent, origin, call, is_awaited, workspace.process.clock())
    store.delegations.add(workspace.database, delegation)
    return expected


def named(workspace: Workspace, main: Conversation, name: str, type: str | None) -> Conversation:
    """Return the subagent that a call names. A new one uses up the delegation that started it."""
    if known := find(workspace, main, name):
        return known
    with workspace.changing() as state:
        within = [each for each in _open(workspace, main) if main_id(each.origin.parent) == main.id]
        fitting = [
            each for each in within if not (type and each.origin.type) or is_same_type(each.origin.type, type)
        ]
        origins = [each.origin for each in fitting]
        if len(set(origins)) == 1:
            store.delegations.remove(state.database, fitting[0])
        own = _origin(state, main, type)
        if type:
            origins = [own._replace(parent=each.parent) for each in origins]
        return find(workspace, main, name) or _stored(workspace, _new(main, name, origins or [own]))


def unnamed(workspace: Workspace, main: Conversation) -> Conversation:
    """Return who makes a call, where a subagent's look like its parent's: the subagent, while there is one."""
    delegations = [each for each in _open(workspace, main) if each.origin.parent == main.id]
    if not delegations:
        return main
    latest = _new(main, delegations[-1].call, (each.origin for each in delegations))
    known = find(workspace, main, delegations[-1].call)
    if known and known.origins == latest.origins:
        return known
    return _stored(workspace, latest._replace(briefed=known and known.briefed))


def adopted(workspace: Workspace, conversation: Conversation) -> Conversation:
    """Take a conversation for a subagent, if it had no start of its own and another in the project awaits one."""
    if conversation.origins or conversation.briefed:
        return conversation
    project = store.workspaces.family(workspace.database, workspace.state().lineage[-1].path)
    origins = [
        each.origin
        for each in _open(workspace, conversation)
        if (parent := store.conversations.get(workspace.database, each.origin.parent))
        and parent.workspace in project
        and not _descends_from(workspace, parent, conversation)
    ]
    if not origins:
        return conversation
    with workspace.changing() as state:
        current = store.conversations.get(state.database, conversation.id or "") or conversation
        return _stored(workspace, current._replace(origins=tuple(dict.fromkeys(origins))))


def find(workspace: Workspace, main: Conversation, name: str) -> Conversation | None:
    return store.conversations.get(workspace.database, subagent_id(main.id or "", name))


def note_call(workspace: Workspace, subagent: Conversation, folder: str) -> Conversation:
    """Note when and where a subagent has made a call."""
    is_fresh = abs(workspace.process.clock() - subagent.last_seen) <= _SIGHTING_SECONDS
    if is_fresh and subagent.began_in and subagent.folder == folder:
        return subagent
    return _stored(workspace, subagent._replace(folder=folder, began_in=subagent.began_in or folder))


def is_same_type(one: str | None, other: str | None) -> bool:
    """Whether two names differ only in case and punctuation, as `generalPurpose` and `general-purpose` do."""
    return len({re.sub(r"[\W_]", "", name or "").lower() for name in (one, other)}) == 1


def _origin(state: State, parent: Conversation, type: str | None) -> Origin:
    if type is None:
        return Origin(parent.id or "", None, None)
    return Origin(parent.id or "", one_line(type, 100), _slug_for(state.catalog, type))


def _slug_for(catalog: Catalog, type: str) -> str | None:
    """Find the mode that a subagent's type names: by its slug, or by the name that `import` gave it."""
    # Many a subagent is called "architect", by a user who has never been shown that built-in.
    modes = [
        mode for mode in catalog.all if mode.source != "builtin" or (mode.listed and not mode.unavailable)
    ]
    found = [mode for mode in modes if mode.slug == type]
    found += [mode for mode in modes if is_same_type(mode.slug, type)]
    found += [mode for mode in modes if mode.source != "builtin" and is_same_type(mode.name, type)]
    return found[0].slug if found else None


def _new(parent: Conversation, name: str, origins: Iterable[Origin]) -> Conversation:
    return parent._replace(
        id=subagent_id(parent.id or "", name),
        origins=tuple(dict.fromkeys(origins)),
        status="working",
        briefed=None,
        title=None,
        began_in=None,
    )


def _stored(workspace: Workspace, subagent: Conversation) -> Conversation:
    subagent = subagent._replace(last_seen=workspace.process.clock())
    store.conversations.put(workspace.database, subagent)
    return subagent


def _open(workspace: Workspace, conversation: Conversation) -> list[Delegation]:
    return store.delegations.of_agent(workspace.database, conversation.agent)


def _descends_from(workspace: Workspace, conversation: Conversation, ancestor: Conversation) -> bool:
    parents = (store.conversations.get(workspace.database, each.parent) for each in conversation.origins)
    return conversation.id == ancestor.id or any(
        _descends_from(workspace, parent, ancestor) for parent in parents if parent
    )

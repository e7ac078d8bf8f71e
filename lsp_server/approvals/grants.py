"""What the user has granted beyond a mode: giving, finding, using up and revoking it."""

from lsp_server import store
from lsp_server.conversations.asker import Asker
from lsp_server.model import limits
from lsp_server.model.approvals import Approval
from lsp_server.model.denials import Addition, Denial, Grant, Life
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.system import disk
from lsp_server.workspace import digests, shared_answers, timeouts
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace


def for_denial(denial: Denial, life: Life, addition: Addition | None = None) -> Grant:
    return Grant(
        id=denial.id,
        workspace=denial.workspace,
        session=denial.session,
        conversation=denial.conversation,
        asker=denial.asker,
        life=life,
        keys=denial.repeat_keys if life == "timed" else (denial.key,),
        summary=denial.summary,
        rule=denial.rule,
        addition=addition,
    )


def give(state: State, grant: Grant) -> Grant:
    """Store and log the grant for a denial. It replaces any earlier one."""
    store.grants.forget_expired_before(state.database, state.process.clock() - limits.GRANT_SECONDS)
    store.grants.put(state.database, grant)
    state.log(
        grant.session,
        "exception",
        denial=grant.id,
        life=grant.life,
        asker=grant.asker,
        agent=grant.conversation,
    )
    return grant


def remember(state: State, approval: Approval, *, whole_server: bool) -> None:
    """Let an approved call pass until the mode changes. Or else the asker's use of its MCP server."""
    id = state.log(
        approval.session, "exception", life="mode", asker=approval.asker, agent=approval.conversation
    )
    key, what, conversation = approval.subject, approval.action, None
    if whole_server and approval.server:
        key, conversation = server_key(approval.conversation, approval.server), approval.conversation
        what = f"use any tool of {quoted(approval.server)} through MCP"
    elif approval.rule == "other-checkout":
        what, conversation = f"change {quoted(approval.visited or '')}", approval.conversation
    grant = Grant(
        id=id,
        workspace=state.root,
        session=approval.session,
        conversation=conversation,
        asker=approval.asker,
        life="mode",
        keys=(key,),
        summary=what if state.settings.stores_text else "",
        rule=approval.rule,
    )
    store.grants.put(state.database, grant)


def server_key(conversation: str | None, server: str) -> str:
    return disk.digest(ascii(("server", conversation, server)).encode())


def in_force(state: State, session: str, life: Life) -> list[Grant]:
    unused = store.grants.unused_in(state.database, state.root)
    return [
        each
        for each in unused
        if (each.session, each.life) == (session, life) and not has_expired(state, each)
    ]


def has_expired(state: State, grant: Grant) -> bool:
    return grant.expires_at is not None and timeouts.has_passed(
        state, grant.expires_at, grant.expires_at_uptime
    )


def use_once(state: State, key: str, asker: Asker) -> Grant | None:
    """Use up the grant for exactly one call, if there is one. Our other hooks that see the call get it too."""
    if not store.grants.has_key(state.database, key):
        return None
    this_call = f"{key} {asker.tool_call_id}"
    with state.database.writing():
        if asker.hook and (shared := shared_answers.claim(state, this_call, asker.hook)):
            return store.grants.get(state.database, int(shared))
        grant = next((each for each in in_force(state, asker.session, "once") if key in each.keys), None)
        if grant:
            store.grants.put(state.database, grant._replace(is_used=True))
            if asker.hook and asker.tool_call_id:
                shared_answers.share(state, this_call, str(grant.id), asker.hook)
        return grant


def listed(workspace: Workspace) -> list[Grant]:
    """Return the grants that hold here and in descendants, the oldest first."""
    found = []
    for root in store.workspaces.family(workspace.database, workspace.root):
        if (unused := store.grants.unused_in(workspace.database, root)) and (
            home := workspace.relative_at(root)
        ):
            found += [each for each in unused if _holds(home.state(), each)]
    for root in ("", *(ancestor.path for ancestor in workspace.lineage[1:])):  # whose files hold here too
        found += [each for each in store.grants.unused_in(workspace.database, root) if each.life == "always"]
    return sorted(found, key=lambda grant: grant.id)


def _holds(state: State, grant: Grant) -> bool:
    if grant.life == "always":
        return True
    agent = store.conversations.get(state.database, grant.conversation or "")
    if has_expired(state, grant) or (agent and agent.session_in_force != grant.session):
        return False
    denial = store.denials.get(state.database, grant.id)
    return denial is None or is_current(state, denial)


def is_current(state: State, denial: Denial) -> bool:
    """Whether a denial's agent still has the same limits. If not, a grant for it would never be used."""
    session = state.session(denial.session)
    agent = store.conversations.get(state.database, denial.conversation or "")
    if session is None or (agent and agent.session_in_force != denial.session):
        return False
    return digests.of_session(state, state.narrowed_for(denial.conversation, session)) == denial.mode_digest


def find(workspace: Workspace, id: str) -> Grant:
    for grant in listed(workspace):
        if str(grant.id) == id:
            return grant
    raise Refusal(
        "unknown-grant", f"There is no grant {quoted(id)} here. `agent-modes allow --list` lists them."
    )


def revoke(workspace: Workspace, grant: Grant) -> None:
    """End a grant. What it has added to a file is the caller's to take out."""
    with workspace.open_root(grant.workspace or workspace.root).changing() as state:
        store.grants.delete(state.database, grant.id)
        state.log(grant.session, "revoked", denial=grant.id, asker=grant.asker, agent=grant.conversation)

"""One exception instead of a whole mode: letting a denied call pass once."""

from lsp_server import store
from lsp_server.model import limits
from lsp_server.model.denials import Denial
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.workspace import timeouts
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

_EVENTS_SEARCHED = 200


def allow_once(workspace: Workspace, id: str | None) -> Denial:
    """Make an exception unasked: for the denial `id`, or else for the latest here or in a descendant."""
    denial = find(workspace, id) if id else _latest(workspace)
    with workspace.open_root(denial.workspace).changing() as state:
        return grant(state, denial)


def find(workspace: Workspace, id: str) -> Denial:
    denial = store.denials.get(workspace.database, int(id)) if id.isdecimal() and len(id) < 18 else None
    if denial is None or not workspace.relative_at(denial.workspace):
        why = "It is not a denial in this workspace, or its rule allows no exception."
        raise Refusal("unknown-denial", f"No exception can be made for {quoted(id)}. {why}")
    return denial


def is_open(workspace: Workspace, id: int) -> bool:
    """Whether an exception could be made for a denial, and none has been."""
    denial = store.denials.get(workspace.database, id)
    home = denial and workspace.relative_at(denial.workspace)
    return bool(denial and home and denial.state == "denied" and _is_current(home.state(), denial))


def offered(workspace: Workspace, at_most: int) -> list[Denial]:
    """Return the latest denials for which an exception is worth offering: those that an agent may still try again."""
    since = workspace.process.clock() - limits.EXCEPTION_SECONDS
    found: dict[str, Denial] = {}
    for event in reversed(workspace.latest_events(_EVENTS_SEARCHED)):
        if (
            event.kind == "denial"
            and event.at > since
            and (denial := store.denials.get(workspace.database, event.id))
        ):
            found.setdefault(denial.key, denial)
    return [denial for denial in found.values() if is_open(workspace, denial.id)][:at_most]


def require_current(state: State, denial: Denial) -> None:
    """Refuse a denial under another mode than its agent now has. The exception would never be used."""
    if not _is_current(state, denial):
        raise Refusal(
            "unknown-denial", f"The mode has changed since denial {denial.id}. Let the agent try again."
        )


def _is_current(state: State, denial: Denial) -> bool:
    session = state.session(denial.session)
    agent = store.conversations.get(state.database, denial.conversation or "")
    has_left = agent is not None and agent.session_in_force != denial.session
    return session is not None and not has_left and timeouts.tool_basis(state, session) == denial.basis


def grant(state: State, denial: Denial) -> Denial:
    require_current(state, denial)
    deadline = timeouts.deadline(state, limits.EXCEPTION_SECONDS)
    denial = denial._replace(state="allowed", expires_at=deadline.at, expires_at_uptime=deadline.at_uptime)
    store.denials.put(state.database, denial)
    state.log(denial.session, "exception", denial=denial.id, asker=denial.asker, agent=denial.conversation)
    return denial


def _latest(workspace: Workspace) -> Denial:
    roots = store.workspaces.family(workspace.database, workspace.root)
    found = [denial for root in roots if (denial := store.denials.latest(workspace.database, root))]
    found = [denial for denial in found if workspace.relative_at(denial.workspace)]
    if not found:
        raise Refusal("unknown-denial", "No call has been denied here for which an exception can be made.")
    return max(found, key=lambda denial: denial.id)

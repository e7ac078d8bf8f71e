"""One exception instead of a whole mode: letting a denied call pass once."""

import os
from collections.abc import Sequence

from lsp_server import store
from lsp_server.approvals import requests, waiting
from lsp_server.approvals.requests import TOLD_TO_THE_ASKER, Question
from lsp_server.conversations.asker import Asker
from lsp_server.model import limits
from lsp_server.model.approvals import Outcome
from lsp_server.model.denials import Denial
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import main_id
from lsp_server.model.words import capitalized, one_line, quoted, series
from lsp_server.system import disk
from lsp_server.system.paths import below
from lsp_server.workspace import digests, shared_answers, timeouts
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

_MOST_PATHS = 10


def allow(workspace: Workspace, id: str | None) -> Denial:
    """Make an exception unasked: for the denial `id`, or else for the latest here or in a descendant."""
    denial = find(workspace, id) if id else _latest(workspace)
    with workspace.open_root(denial.workspace).changing() as state:
        return grant(state, denial)


async def request(
    asker: Asker, id: str, reason: str | None, shown: str, paths: Sequence[str] = ()
) -> tuple[Outcome, str]:
    """Ask the user for an exception, and wait. If the call's text was not stored, the asker gives that as `shown`.

    With `paths`, a confined command stays confined, and may write those too.
    """
    workspace = asker.workspace
    denial = find(workspace, id)
    is_theirs = asker.conversation is None or main_id(asker.conversation) == main_id(denial.conversation)
    if denial.workspace != workspace.root or not is_theirs:
        raise Refusal("unknown-denial", f"Denial {denial.id} is another agent's.")
    if not denial.shown and disk.digest(shown.encode()) != denial.call_digest:
        message = "The call's text is not stored. Give it as `call`, exactly as the denial did."
        raise Refusal("unknown-denial", message)
    with workspace.changing() as state:
        _require_current(state, denial)
        asker = asker._replace(session=denial.session, name=denial.asker, conversation=denial.conversation)
        denial = denial._replace(paths=_located(state, paths) if denial.rule == "confinement" else ())
        question = _question(denial, denial.shown or shown, reason)
        key = f"exception {denial.id} {disk.digest(ascii(denial.paths).encode())}"
        ticket = requests.ask(state, asker, question, key=key)
    outcome = await waiting.wait_async(workspace, ticket)
    if outcome == "approved":
        return outcome, "The user approved. Make exactly the same call again now. It passes once."
    return outcome, f"{TOLD_TO_THE_ASKER[outcome]} The call stays denied."


def use(state: State, key: str, asker: Asker) -> Denial | None:
    """Use up the exception for a call, if there is one."""
    if not store.denials.excepted(state.database, key):
        return None
    this_call = f"{key} {asker.tool_call_id}"
    with state.database.writing():
        if asker.hook and (shared := shared_answers.claim(state, this_call, asker.hook)):
            return store.denials.get(state.database, int(shared))
        for denial in store.denials.excepted(state.database, key):
            has_expired = timeouts.has_passed(state, denial.expires_at, denial.expires_at_uptime)
            if denial.state == "allowed" and not has_expired:
                store.denials.put(state.database, denial._replace(state="used"))
                if asker.hook and asker.tool_call_id:
                    shared_answers.share(state, this_call, str(denial.id), asker.hook)
                return denial
    return None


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
    for event in reversed(workspace.latest_events()):
        if (
            event.kind == "denial"
            and event.at > since
            and (denial := store.denials.get(workspace.database, event.id))
        ):
            found.setdefault(denial.key, denial)
    return [denial for denial in found.values() if is_open(workspace, denial.id)][:at_most]


def _require_current(state: State, denial: Denial) -> None:
    """Refuse a denial under another mode than its agent now has. The exception would never be used."""
    if not _is_current(state, denial):
        raise Refusal(
            "unknown-denial", f"The mode has changed since denial {denial.id}. Let the agent try again."
        )


def _is_current(state: State, denial: Denial) -> bool:
    session = state.session(denial.session)
    agent = store.conversations.get(state.database, denial.conversation or "")
    if session is None or (agent and agent.session_in_force != denial.session):
        return False
    return digests.of_session(state, state.narrowed_for(denial.conversation, session)) == denial.mode_digest


def _located(state: State, paths: Sequence[str]) -> tuple[str, ...]:
    real = tuple(os.path.realpath(os.path.join(state.root, path.replace("\0", ""))) for path in paths)
    if len(real) > _MOST_PATHS or not all(path == one_line(path, limits.SHOWN_CHARACTERS) for path in real):
        raise Refusal(
            "limit", f"Name at most {_MOST_PATHS} files or folders, whose names can be shown as they are."
        )
    return real


def grant(state: State, denial: Denial, paths: Sequence[str] = ()) -> Denial:
    _require_current(state, denial)
    deadline = timeouts.deadline(state, limits.EXCEPTION_SECONDS)
    denial = denial._replace(
        state="allowed", paths=tuple(paths), expires_at=deadline.at, expires_at_uptime=deadline.at_uptime
    )
    store.denials.put(state.database, denial)
    state.log(denial.session, "exception", denial=denial.id, asker=denial.asker, agent=denial.conversation)
    return denial


def _question(denial: Denial, shown: str, reason: str | None) -> Question:
    how = "though the mode denies it"
    if denial.paths:
        how = f"and let it write {series(quoted(below(path, denial.workspace) or path) for path in denial.paths)}"
    elif denial.rule == "confinement":
        how = "unconfined, so that it can touch any file"
    what = denial.summary or f"make the call {quoted(shown)}"
    return Question(
        kind="tool",
        title=f"{capitalized(what)} once, {how}?",
        reason=one_line(reason or "", limits.SHOWN_CHARACTERS),
        grants=(shown, *denial.paths),
        subject=denial.key,
        mode_digest=denial.mode_digest,
        rule=denial.rule,
        denial=denial.id,
        preview=denial.preview,
    )


def _latest(workspace: Workspace) -> Denial:
    roots = store.workspaces.family(workspace.database, workspace.root)
    found = [denial for root in roots if (denial := store.denials.latest(workspace.database, root))]
    found = [denial for denial in found if workspace.relative_at(denial.workspace)]
    if not found:
        raise Refusal("unknown-denial", "No call has been denied here for which an exception can be made.")
    return max(found, key=lambda denial: denial.id)

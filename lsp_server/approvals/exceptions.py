"""One exception instead of a whole mode: letting a denied call pass, once or for a time."""

import os
from collections.abc import Sequence

from lsp_server import store
from lsp_server.approvals import grants, requests, waiting
from lsp_server.approvals.requests import TOLD_TO_THE_ASKER, Question
from lsp_server.conversations.asker import Asker
from lsp_server.model import limits
from lsp_server.model.approvals import Outcome
from lsp_server.model.denials import Denial, Grant
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import main_id
from lsp_server.model.words import capitalized, one_line, quoted, series
from lsp_server.system import disk
from lsp_server.system.paths import below
from lsp_server.workspace import timeouts
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

_MOST_PATHS = 10


def allow(workspace: Workspace, denial: Denial, seconds: float | None = None) -> Grant:
    """Make an exception unasked. With `seconds`, the agent may repeat the call for that long."""
    with workspace.open_root(denial.workspace).changing() as state:
        return grant(state, denial, seconds=seconds)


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
        require_current(state, denial)
        asker = asker._replace(session=denial.session, name=denial.asker, conversation=denial.conversation)
        located = _located(state, paths) if denial.rule == "confinement" else ()
        question = _question(denial, denial.shown or shown, reason, located)
        key = f"exception {denial.id} {disk.digest(ascii(located).encode())}"
        ticket = requests.ask(state, asker, question, key=key)
    outcome = await waiting.wait_async(workspace, ticket)
    if outcome == "approved":
        return outcome, "The user approved. Make exactly the same call again now. It passes once."
    return outcome, f"{TOLD_TO_THE_ASKER[outcome]} The call stays denied."


def find(workspace: Workspace, id: str | None) -> Denial:
    """Return the denial `id`, or else the latest here or in a descendant."""
    if not id:
        return _latest(workspace)
    denial = store.denials.get(workspace.database, int(id)) if id.isdecimal() and len(id) < 18 else None
    if denial is None or not workspace.relative_at(denial.workspace):
        why = "It is not a denial in this workspace, or its rule allows no exception."
        raise Refusal("unknown-denial", f"No exception can be made for {quoted(id)}. {why}")
    return denial


def is_open(workspace: Workspace, id: int) -> bool:
    """Whether an exception could be made for a denial, and none holds or has been used."""
    denial = store.denials.get(workspace.database, id)
    if denial is None or (home := workspace.relative_at(denial.workspace)) is None:
        return False
    state, made = home.state(), store.grants.get(workspace.database, id)
    is_settled = made is not None and (made.is_used or not grants.has_expired(state, made))
    return not is_settled and grants.is_current(state, denial)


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


def require_current(state: State, denial: Denial) -> None:
    if not grants.is_current(state, denial):
        raise Refusal(
            "unknown-denial", f"The mode has changed since denial {denial.id}. Let the agent try again."
        )
    if (made := store.grants.get(state.database, denial.id)) and made.life == "always":
        raise Refusal("unknown-denial", f"The call of denial {denial.id} is always allowed already.")


def _located(state: State, paths: Sequence[str]) -> tuple[str, ...]:
    real = tuple(os.path.realpath(os.path.join(state.root, path.replace("\0", ""))) for path in paths)
    if len(real) > _MOST_PATHS or not all(path == one_line(path, limits.SHOWN_CHARACTERS) for path in real):
        raise Refusal(
            "limit", f"Name at most {_MOST_PATHS} files or folders, whose names can be shown as they are."
        )
    return real


def require_possible(state: State, denial: Denial, seconds: float | None) -> None:
    require_current(state, denial)
    if seconds is not None and not 0 < seconds <= limits.GRANT_SECONDS:
        raise Refusal("limit", f"A grant lasts from a second to {limits.GRANT_SECONDS // 3600} hours.")
    if seconds and not denial.repeat_keys:
        raise Refusal("unknown-denial", f"Denial {denial.id} can only be allowed once.")


def grant(state: State, denial: Denial, *, paths: Sequence[str] = (), seconds: float | None = None) -> Grant:
    require_possible(state, denial, seconds)
    deadline = timeouts.after(state, seconds or limits.EXCEPTION_SECONDS)
    made = grants.for_denial(denial, "timed" if seconds else "once")
    for missed in store.approvals.missed(state.database, state.root):
        if missed.id == denial.approval or missed.denial == denial.id:
            store.approvals.close_missed(state.database, missed.id)
    return grants.give(
        state, made._replace(paths=tuple(paths), expires_at=deadline.at, expires_at_uptime=deadline.at_uptime)
    )


def _question(denial: Denial, shown: str, reason: str | None, paths: Sequence[str]) -> Question:
    how = "though the mode denies it"
    if paths:
        how = f"and let it write {series(quoted(below(path, denial.workspace) or path) for path in paths)}"
    elif denial.rule == "confinement":
        how = "unconfined, so that it can touch any file"
    what = denial.summary or f"make the call {quoted(shown)}"
    return Question(
        kind="tool",
        title=f"{capitalized(what)} once, {how}?",
        reason=one_line(reason or "", limits.SHOWN_CHARACTERS),
        grants=(shown, *paths),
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

"""The SWITCH_MODE timeout, and ending an approval.

No timer runs. An approval has a deadline, and whichever process first sees it passed rejects the request.
The default is in `model/settings.py`, and the longest wait in `model/limits.py`.
"""

from typing import NamedTuple

from lsp_server import store
from lsp_server.model import limits
from lsp_server.model.approvals import Approval, Outcome
from lsp_server.workspace import digests, shared_answers
from lsp_server.workspace.state import State


class Deadline(NamedTuple):
    """One moment on two clocks. The first can be set back, and the second stops while the machine sleeps."""

    at: float
    at_uptime: float


def deadline(state: State, seconds: float | None) -> Deadline:
    """Return the deadline of a request that is made now. `seconds` defaults to `switch.timeout_seconds`."""
    if seconds is None:
        seconds = state.settings.timeout_seconds
    return after(state, min(seconds, limits.APPROVAL_SECONDS))


def after(state: State, seconds: float) -> Deadline:
    return Deadline(state.process.clock() + seconds, state.process.uptime() + seconds)


def outcome_without_answer(state: State, approval: Approval) -> Outcome | None:
    """Return how a pending approval has ended without an answer, if it has."""
    if has_passed(state, approval.expires_at, approval.expires_at_uptime):
        return "timeout"
    if not any(map(state.process.presence.is_alive, state.waiters.get(approval.id, ()))):
        return "cancelled"
    if is_outdated(state, approval):
        return "superseded"
    return None


def end(state: State, approval: Approval, outcome: Outcome) -> None:
    """Give a pending approval its one outcome."""
    store.approvals.end(state.database, approval.id, outcome, keep_text=state.settings.stores_text)
    state.log(
        approval.session,
        "outcome",
        id=approval.id,
        outcome=outcome,
        asker=approval.asker,
        agent=approval.conversation,
        visited=approval.visited,
    )
    shared_answers.note_given(state, approval.id)


def has_passed(state: State, at: float, at_uptime: float | None) -> bool:
    """Whether a deadline has passed on either clock."""
    return state.process.clock() >= at or (at_uptime is not None and state.process.uptime() >= at_uptime)


def is_outdated(state: State, approval: Approval) -> bool:
    """Whether the asker's mode, or the one that it asks for, is no longer as it was."""
    session = state.session(approval.session)
    if session is None:
        return True
    asker = store.conversations.get(state.database, approval.conversation or "")
    if asker and asker.session_in_force != approval.session:
        return True
    if approval.kind == "tool":
        return approval.mode_digest != digests.of_session(
            state, state.narrowed_for(approval.conversation, session)
        )
    target = state.catalog.get(approval.subject)
    if target is None or state.settings.forbids_switch(session.chosen, target.slug):
        return True
    return approval.mode_digest not in (digests.of_target(target), "")  # a migrated one has none

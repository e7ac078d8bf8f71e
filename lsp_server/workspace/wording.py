"""Sessions and approvals in words, for terminals and for editors that have no client of ours."""

import time

from lsp_server.model.builtins import PROTECTED
from lsp_server.model.grants import widening
from lsp_server.model.modes import Mode
from lsp_server.model.words import one_line, quoted
from lsp_server.store.approvals import Approval, Outcome
from lsp_server.workspace.session import Session

ENDINGS: dict[Outcome, str] = {
    "approved": "It was approved.",
    "rejected": "It was rejected.",
    "timeout": "It timed out.",
    "cancelled": "The agent has withdrawn it.",
    "superseded": "It was overtaken by a newer request, or by a change of mode.",
}


def title(mode: Mode) -> str:
    """A file chooses a mode's name, so the slug is shown too, unless the name says the same."""
    name = one_line(mode.name, 60)
    return name if name.lower() == mode.slug else f"{name} ({mode.slug})"


def notices(session: Session) -> list[str]:
    """What the user should know about a session, besides its mode."""
    mode, found = session.mode, []
    if session.fell_back_from:
        found.append(f"{quoted(session.fell_back_from)} is gone. Its limits hold until you pick a mode.")
    if session.widened:
        found.append(widening(mode.slug, session.widened))
    if mode.stale:
        found.append("Its file has an error, so its last good definition is in use.")
    if not mode.trusted and mode.slug in PROTECTED:
        found.append("It keeps the built-in's limits until you trust this project's modes.")
    if session.missed_request:
        found.append(f"An agent asked for {quoted(session.missed_request)} and got no answer.")
    if not session.agent_seen:
        found.append("No agent is connected, so nothing enforces this mode.")
    return found


def flags(session: Session) -> str:
    """The notices in brief, to follow a mode's name."""
    found = {
        f"{session.fell_back_from} is gone": session.fell_back_from,
        "stale": session.mode.stale,
        f"missed {session.missed_request}": session.missed_request,
        "no agent": not session.agent_seen,
    }
    return "".join(f" [{flag}]" for flag, applies in found.items() if applies)


def status(session: Session) -> str:
    return " ".join([f"Mode: {title(session.mode)}.", *notices(session)])


def prompt(approval: Approval) -> list[str]:
    """A request, line by line. The agent's own words come last, so that they cannot pose as ours."""
    deadline = time.strftime("%H:%M:%S", time.localtime(approval.expires_at))
    grants = "; ".join(approval.grants) or "nothing"
    if approval.kind == "tool":
        return [
            f"{approval.asker} asks: {approval.title}",
            f"Call: {grants}",
            f"Answer by {deadline}.",
            approval.reason,
        ]
    return [
        f"{approval.asker} asks: {approval.title}",
        f"Newly granted: {grants}.",
        f"This applies to every agent in session {quoted(approval.session)}. Answer by {deadline}.",
        *([f"Its reason: {approval.reason}"] if approval.reason else []),
    ]

"""Sessions, approvals and events in words. Terminals and editors all show these, and word nothing themselves."""

import time

from lsp_server.model.approvals import Approval, Outcome
from lsp_server.model.builtins import PROTECTED
from lsp_server.model.events import Event, EventDetails
from lsp_server.model.grants import widening
from lsp_server.model.runs import Run
from lsp_server.model.sessions import Session
from lsp_server.model.words import quoted
from lsp_server.protocol.results import Notice, PromptLine

NO_AGENT = "no agent"

_ENDINGS: dict[Outcome, str] = {
    "approved": "It was approved.",
    "rejected": "It was rejected.",
    "timeout": "It timed out.",
    "cancelled": "The agent has withdrawn it.",
    "superseded": "It was overtaken by a newer request, or by a change of mode.",
}


def notices(session: Session) -> list[Notice]:
    """Return what the user should know about a session, besides its mode."""
    mode, found = session.mode, list[Notice]()

    def add(text: str, flag: str | None = None, *, is_warning: bool = True) -> None:
        found.append({"text": text, "flag": flag, "isWarning": is_warning})

    if lost := session.fell_back_from:
        add(f"{quoted(lost)} is gone. Its limits hold until you pick a mode.", f"{lost} is gone")
    if session.widened:
        add(widening(mode.slug, session.widened))
    if mode.stale:
        add("Its file has an error, so its last good definition is in use.", "stale")
    if not mode.trusted and mode.slug in PROTECTED:
        add("It keeps the built-in's limits until you trust this project's modes.", is_warning=False)
    if missed := session.missed_request:
        add(f"An agent asked for {quoted(missed)} and got no answer.", f"missed {missed}")
    if not session.agent_seen:
        add("No agent is connected, so nothing enforces this mode.", NO_AGENT, is_warning=False)
    return found


def flags(session: Session) -> str:
    """Return the notices in brief, to follow a mode's name."""
    return "".join(f" [{notice['flag']}]" for notice in notices(session) if notice["flag"])


def status(session: Session) -> str:
    return " ".join([f"Mode: {session.mode.title}.", *(notice["text"] for notice in notices(session))])


def prompt(approval: Approval) -> list[PromptLine]:
    """Word a request, line by line. The agent's own words come last, so that they cannot pose as ours."""
    terms = f"Answer by {time.strftime('%H:%M:%S', time.localtime(approval.expires_at))}."
    grants = "; ".join(approval.grants) or "nothing"
    if approval.kind == "tool":
        grants, reason = f"Call: {grants}", approval.reason
    else:
        grants, reason = f"Newly granted: {grants}.", f"Its reason: {approval.reason}"
        terms = f"This applies to every agent in session {quoted(approval.session)}. {terms}"
    lines: list[PromptLine] = [
        {"kind": "title", "text": f"{approval.asker} asks: {approval.title}"},
        {"kind": "grants", "text": grants},
        {"kind": "terms", "text": terms},
    ]
    if approval.reason:
        lines.append({"kind": "reason", "text": reason})
    return lines


def prompt_texts(approval: Approval) -> list[str]:
    return [line["text"] for line in prompt(approval)]


def ending(approval: Approval | None, outcome: Outcome) -> str:
    """Say how a request has ended. Its title is gone if the settings forbid storing text."""
    if approval and approval.title:
        return f"{approval.title} {_ENDINGS[outcome]}"
    return _ENDINGS[outcome]


def too_late(outcome: Outcome) -> str:
    return f"That came too late. {_ENDINGS[outcome]}"


def run_notice(run: Run) -> str | None:
    """Tell the user of a run that has stopped."""
    if run.status not in ("finished", "failed", "paused"):
        return None
    return f"Run {run.name} is {run.status}. {run.cause or ''}".strip()


def event_text(event: Event, approval: Approval | None) -> str:
    """Word one line of the history. `approval` is the one that a request opened, if it is still kept."""
    details = event.details
    match event.kind:
        case "agent":
            return f"{details['name']} connected"
        case "widened":
            return f"{details['mode']} now grants more: {'; '.join(details['gains'])}"
        case "run":
            return f"run {details['id']} is {details['status']}"
        case "denial":
            return (
                f"denied {details['asker']} {details['tool']} ({details['rule']}) {details['reason']}".strip()
            )
        case "switch":
            return f"switched from {details['previous']} to {details['mode']} ({_cause(details)})"
        case "outcome":
            return f"request {details['id']} ended: {details['outcome']}"
        case "request" if approval:
            return f"request {approval.id} from {approval.asker}: {approval.title} {approval.reason}".strip(
                ": "
            )
        case "request":
            return f"request {details['id']} from an agent"


def _cause(switch: EventDetails) -> str:
    match switch["cause"]:
        case "user":
            return "by the user"
        case "agent":
            return f"asked for by {switch.get('asker')}"
        case cause:
            return cause

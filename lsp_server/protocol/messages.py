"""Sessions, approvals and events in words. Terminals and editors all show these, and word nothing themselves."""

import time

from lsp_server.model import limits
from lsp_server.model.approvals import Approval, Outcome
from lsp_server.model.builtins import PROTECTED
from lsp_server.model.denials import Denial
from lsp_server.model.events import Event, EventDetails
from lsp_server.model.grants import widening
from lsp_server.model.sessions import Session
from lsp_server.model.tools import SERVER_NAME
from lsp_server.model.words import one_line, quoted, series
from lsp_server.protocol.results import AnswerChoice, Notice, PromptLine
from lsp_server.system.paths import below
from lsp_server.workspace import decisions, roster
from lsp_server.workspace.roster import ListedAgent
from lsp_server.workspace.workspace import Workspace

NO_AGENT = "no agent"

REJECT = AnswerChoice(title="Reject", command="modes.reject", approve=False, only=False, remember=False)
APPROVE: AnswerChoice = {**REJECT, "title": "Approve", "command": "modes.approve", "approve": True}
APPROVE_ONLY: AnswerChoice = {
    **APPROVE,
    "title": "Only this agent",
    "command": "modes.approveOnly",
    "only": True,
}
APPROVE_ALWAYS: AnswerChoice = {
    **APPROVE,
    "title": "Allow this tool",
    "command": "modes.approveAlways",
    "remember": True,
}

_AGENTS_NAMED = 3

_ENDINGS: dict[Outcome, str] = {
    "approved": "It was approved.",
    "rejected": "It was rejected.",
    "timeout": "It timed out.",
    "cancelled": "The agent has withdrawn it.",
    "superseded": "It was overtaken by a newer request, or by a change of mode.",
}


def notices(workspace: Workspace, session: Session) -> list[Notice]:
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
    if decisions.confines(workspace, session):
        found.append(_about_confinement(workspace))
    if missed := session.missed_request:
        add(f"An agent asked for {quoted(missed)} and got no answer.", f"missed {missed}")
    if wider := roster.wider_than(workspace, session):
        add(_wider_agents(workspace, wider), _wider_flag(wider))
    if session.inherited_from:
        add(
            f"It follows {one_line(session.inherited_from, 500)} until you pick a mode here.",
            is_warning=False,
        )
    if not session.agent_seen and not roster.recent(workspace):
        add("No agent is connected, so nothing enforces this mode.", NO_AGENT, is_warning=False)
    return found


def _about_confinement(workspace: Workspace) -> Notice:
    if decisions.can_confine():
        return {"text": "Commands are confined to its limits on files.", "flag": None, "isWarning": False}
    if workspace.catalog.settings.confinement_missing == "run":
        text = "This system cannot confine commands, and your settings let them run unconfined."
        return {"text": text, "flag": "unconfined", "isWarning": True}
    text = "This system cannot confine commands, so you are asked about each one that would need it."
    return {"text": text, "flag": None, "isWarning": False}


def confinement_advice(workspace: Workspace, session: Session, exception: int | None) -> str:
    """Word the line that follows a confined command which has met a permission error."""
    edits = "no file of the project"
    if all(mode.edits for mode in session.deciders):
        edits = decisions.limits_on(session.deciders, "edit") or "the project's files"
    sentences = [
        f"Mode {quoted(session.mode.slug)} confines commands, which can cause a permission error.",
        f"They may change {edits}, apart from $TMPDIR and caches.",
        "They cannot touch what a deny list closes, or add a file beside one that they may not change.",
    ]
    if exception:
        tool = f"request_exception of the MCP server {SERVER_NAME}"
        sentences.append(f'To run this one command unconfined, call the tool {tool} with id "{exception}".')
    return " ".join(sentences)


def _wider_agents(workspace: Workspace, agents: list[ListedAgent]) -> str:
    named = [
        f"{conversation.label} is in {quoted(session.mode.slug)}{place(workspace, conversation.workspace, ' at ')}"
        for conversation, session in agents[:_AGENTS_NAMED]
    ]
    if len(agents) > _AGENTS_NAMED:
        named.append(f"{len(agents) - _AGENTS_NAMED} more")
    return f"Not every agent is held to it: {series(named)}."


def _wider_flag(agents: list[ListedAgent]) -> str:
    if len(agents) > 1:
        return f"{len(agents)} agents in wider modes"
    return f"{agents[0].conversation.agent} in {agents[0].session.mode.slug}"


def place(workspace: Workspace, folder: str, lead: str = "") -> str:
    """Name a folder as seen from a workspace, after `lead`. The workspace's own root needs no name."""
    if folder in (workspace.root, ""):
        return ""
    return lead + one_line(below(folder, workspace.root) or folder, 200)


def flags(workspace: Workspace, session: Session) -> str:
    """Return the notices in brief, to follow a mode's name."""
    return "".join(f" [{notice['flag']}]" for notice in notices(workspace, session) if notice["flag"])


def status(workspace: Workspace, session: Session) -> str:
    return " ".join(
        [f"Mode: {session.mode.title}.", *(notice["text"] for notice in notices(workspace, session))]
    )


def prompt(approval: Approval) -> list[PromptLine]:
    """Word a request, line by line. The agent's own words come last, so that they cannot pose as ours."""
    terms = f"Answer by {time.strftime('%H:%M:%S', time.localtime(approval.expires_at))}."
    grants = "; ".join(approval.grants) or "nothing"
    # The reason is ours only for a call that the mode itself asks about.
    is_ours = approval.kind == "tool" and not approval.denial
    reason = approval.reason if is_ours else f"Its reason: {approval.reason}"
    if approval.kind == "tool":
        grants = f"Call: {grants}"
    else:
        grants, terms = f"Newly granted: {grants}.", f"{_reach(approval)} {terms}"
    lines: list[PromptLine] = [
        {"kind": "title", "text": f"{approval.asker} asks: {approval.title}"},
        {"kind": "grants", "text": grants},
        {"kind": "terms", "text": terms},
    ]
    if approval.reason:
        lines.append({"kind": "reason", "text": reason})
    return lines


def _reach(switch: Approval) -> str:
    everyone = f"every agent in session {quoted(switch.session)}"
    if not switch.others:
        return f"This applies to {everyone}."
    others = list(switch.others[:_AGENTS_NAMED])
    if len(switch.others) > _AGENTS_NAMED:
        others.append(f"{len(switch.others) - _AGENTS_NAMED} more")
    start = "Unless it is for only this agent, this" if switch.conversation else "This"
    return f"{start} applies to {everyone}, and so also to {series(others)}."


def choices(approval: Approval) -> list[AnswerChoice]:
    """Return the answers to offer. While others are at work, the narrower yes comes first."""
    if approval.others and approval.conversation:
        return [APPROVE_ONLY, {**APPROVE, "title": "Approve for all"}, REJECT]
    if approval.rule == "unknown-tool":
        return [APPROVE, APPROVE_ALWAYS, REJECT]
    return [APPROVE, REJECT]


def allowed_once(denial: Denial) -> str:
    what = denial.summary or f"the call of denial {denial.id}"
    return f"{denial.asker} may use {what} once, within {limits.EXCEPTION_SECONDS // 60} minutes. Tell it to try again."


def prompt_texts(approval: Approval) -> list[str]:
    return [line["text"] for line in prompt(approval)]


def ending(approval: Approval | None, outcome: Outcome) -> str:
    """Say how a request has ended. Its title is gone if the settings forbid storing text."""
    if approval and approval.title:
        return f"{approval.title} {_ENDINGS[outcome]}"
    return _ENDINGS[outcome]


def too_late(outcome: Outcome) -> str:
    return f"That came too late. {_ENDINGS[outcome]}"


def event_text(event: Event, approval: Approval | None) -> str:
    """Word one line of the history. `approval` is the one that a request opened, if it is still kept."""
    details = event.details
    match event.kind:
        case "agent":
            return f"{_who(details)} connected"
        case "widened":
            return f"{details['mode']} now grants more: {'; '.join(details['gains'])}"
        case "run":
            return f"run {details['id']} is {details['status']}"
        case "denial":
            return f"denied {_who(details)} {details['tool']} ({details['rule']}) {details['reason']}".strip()
        case "call":
            what = details.get("command") or " ".join(details.get("paths", ())) or details.get("server") or ""
            return (
                f"passed {_who(details)} {details['tool']} ({details['rule']}) {one_line(what, 300)}".strip()
            )
        case "exception":
            return f"the user allowed {_who(details)} the call of denial {details['denial']}, once"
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


def _who(details: EventDetails) -> str:
    return details.get("asker") or details.get("name") or "an agent"


def _cause(switch: EventDetails) -> str:
    match switch["cause"]:
        case "user" if switch.get("agent"):
            return f"by the user, for {_who(switch)}"
        case "user":
            return "by the user"
        case "agent":
            return f"asked for by {_who(switch)}"
        case cause:
            return cause

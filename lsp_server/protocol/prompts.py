"""Requests and grants in words, and the answers to offer."""

import os
import time

from lsp_server.approvals import switches
from lsp_server.conversations import roster
from lsp_server.model import limits
from lsp_server.model.approvals import Answer, Approval, Outcome, Preview
from lsp_server.model.denials import Grant
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.sessions import is_made_by_us
from lsp_server.model.words import abridged, counted, one_line, quoted, series
from lsp_server.protocol.messages import AGENTS_NAMED, place
from lsp_server.protocol.results import AnswerChoice, PromptLine
from lsp_server.protocol.times import ago
from lsp_server.workspace.workspace import Workspace

# By the server's command that gives each.
ANSWERS = {
    "modes.approve": Answer(True),
    "modes.approveOnly": Answer(True, only=True),
    "modes.approveAll": Answer(True, only=False),
    "modes.approveAlways": Answer(True, remember=True),
    "modes.approveServer": Answer(True, server=True),
    "modes.reject": Answer(False),
}
ANSWERS_TO_MISSED = {
    "modes.grantMissed": Answer(True),
    "modes.grantMissedAll": Answer(True, only=False),
    "modes.dismissMissed": Answer(False),
}

_ENDINGS: dict[Outcome, str] = {
    "approved": "It was approved.",
    "rejected": "It was rejected.",
    "timeout": "It timed out.",
    "cancelled": "The agent has withdrawn it.",
    "superseded": "A newer request, or a change of mode, replaced it.",
}


def who(workspace: Workspace, name: str, conversation: str | None, root: str) -> str:
    """Name an agent. Where it works, or else its task, tells it from others of that name."""
    parts = [name, roster.distinction(workspace, conversation)]
    if root != workspace.root:
        parts.append(f"in {one_line(os.path.basename(root), 60)}")
    return " ".join(filter(None, parts))


def asker_of(workspace: Workspace, approval: Approval) -> str:
    return who(workspace, approval.asker, approval.conversation, approval.workspace)


def prompt(workspace: Workspace, approval: Approval) -> list[PromptLine]:
    """Return a request's prompt. The agent's own words come last, so that they cannot pose as ours."""
    title = f"{asker_of(workspace, approval)} asks: {approval.title}"
    terms = f"Answer by {_clock(approval.expires_at)}."
    if approval.is_missed:
        title = f"{asker_of(workspace, approval)} asked to {approval.action}."
        terms = f"It timed out {ago(workspace.process.clock() - approval.expires_at)}."
    grants = "; ".join(approval.grants) or "nothing"
    if approval.kind == "tool":
        grants = f"Call: {grants}"
    else:
        grants, terms = f"Newly granted: {grants}.", f"{_reach(workspace, approval)} {terms}"
    lines: list[PromptLine] = [{"kind": "title", "text": title}]
    if approval.title:  # or else its text was erased
        lines.append({"kind": "grants", "text": grants})
    lines.append({"kind": "terms", "text": terms})
    if approval.reason:
        # The reason is ours only for a call that the mode itself asks about.
        is_ours = approval.kind == "tool" and not approval.denial
        lines.append(
            {"kind": "reason", "text": approval.reason if is_ours else f"Its reason: {approval.reason}"}
        )
    return lines


def prompt_texts(workspace: Workspace, approval: Approval) -> list[str]:
    return [line["text"] for line in prompt(workspace, approval)]


def _reach(workspace: Workspace, switch: Approval) -> str:
    others = series(abridged(_others(workspace, switch), AGENTS_NAMED))
    if _is_one_of_several(workspace, switch):
        return f"A yes is for this agent alone. One for all also reaches {others}."
    if is_made_by_us(switch.session) and not switch.others:
        return "This applies to this agent alone."
    session = "" if switch.session == DEFAULT_SESSION else f" of session {quoted(switch.session)}"
    where = place(workspace, switch.workspace, "in ") or "here"
    everyone = f"This applies to every agent{session} {where} without a mode of its own"
    return f"{everyone}, and so to {others}." if _others(workspace, switch) else f"{everyone}."


def _others(workspace: Workspace, switch: Approval) -> list[str]:
    return switches.others_reached(workspace.open_root(switch.workspace), switch)


def _is_one_of_several(workspace: Workspace, approval: Approval) -> bool:
    return approval.kind == "switch" and bool(approval.conversation and _others(workspace, approval))


def choices(workspace: Workspace, approval: Approval) -> list[AnswerChoice]:
    """Return the answers to offer, the narrowest yes first."""
    is_alone = _is_one_of_several(workspace, approval)
    if approval.is_missed:
        titles = {"modes.grantMissed": "Grant" if approval.kind == "switch" else "Allow once"}
        if is_alone:
            titles["modes.grantMissedAll"] = "Grant to all"
        titles["modes.dismissMissed"] = "Dismiss"
    else:
        titles = {"modes.approve": "Approve"}
        if is_alone:
            titles["modes.approveAll"] = "Approve for all"
        if approval.rule == "unknown-tool":
            titles["modes.approveAlways"] = "Allow this tool"
        if approval.server:
            titles["modes.approveServer"] = "Allow this server"
        titles["modes.reject"] = "Reject"
    return [_choice(command, title, is_alone) for command, title in titles.items()]


def _choice(command: str, title: str, is_alone: bool) -> AnswerChoice:
    answer = (ANSWERS | ANSWERS_TO_MISSED)[command]
    return {
        "title": title,
        "command": command,
        "approve": answer.approve,
        "only": answer.approve and is_alone and answer.only is None,
        "remember": answer.remember,
        "server": answer.server,
    }


def ending(approval: Approval | None, outcome: Outcome) -> str:
    """Say how a request has ended. Its title is gone if the settings forbid storing text."""
    if approval and approval.title:
        return f"{approval.title} {_ENDINGS[outcome]}"
    return _ENDINGS[outcome]


def reached(workspace: Workspace, approval: Approval, given: Answer) -> str:
    """Say how far a yes reaches, where that is not plain. Call this before it is given."""
    if given.server and approval.server:
        return f" It may use any tool of {quoted(approval.server)} until its mode changes."
    if not (given.approve and approval.kind == "switch" and (others := _others(workspace, approval))):
        return ""
    if given.only is False or not approval.conversation:
        return f" That also reaches {series(abridged(others, AGENTS_NAMED))}."
    return f" That is for {asker_of(workspace, approval)} alone."


def after_missed(approval: Approval, given: Answer) -> str:
    if not given.approve:
        return "The missed request is dismissed."
    what = f"is now in {quoted(approval.subject)}"
    if approval.kind == "tool":
        what = f"may now {approval.action}, in one call within {limits.EXCEPTION_SECONDS // 60} minutes"
    return f"{approval.asker} {what}. It hears that at its next prompt."


def too_late(outcome: Outcome) -> str:
    advice = " You can still grant it as a missed request." if outcome == "timeout" else ""
    return f"That came too late. {_ENDINGS[outcome]}{advice}"


def preview_lines(preview: Preview | None, at_most: int) -> list[str]:
    """Return the start of what a tool call would do, for a client that cannot open it as a document."""
    lines = preview.text.splitlines() if preview else []
    if len(lines) > at_most:
        lines[at_most:] = [f"({counted(len(lines) - at_most, 'more line')}: see `agent-modes approvals`)"]
    return lines


def holder_of(workspace: Workspace, grant: Grant) -> str:
    if grant.addition:
        return f"Every agent in {quoted(grant.addition.mode)}" if grant.addition.mode else "Every agent"
    if grant.life == "mode" and not grant.conversation:
        return f"Every agent{place(workspace, grant.workspace, ' in ')}"
    return who(workspace, grant.asker, grant.conversation, grant.workspace)


def action_of(grant: Grant) -> str:
    return grant.summary or f"make the call of grant {grant.id}"


def life_of(grant: Grant) -> str:
    match grant.life:
        case "once":
            return f"once, within {limits.EXCEPTION_SECONDS // 60} minutes"
        case "timed":
            return f"until {_clock(grant.expires_at or 0)}"
        case "mode":
            return "until the mode changes"
    return "always"


def granted(workspace: Workspace, grant: Grant) -> str:
    return f"{holder_of(workspace, grant)} may {action_of(grant)} {life_of(grant)}."


def _clock(at: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(at))

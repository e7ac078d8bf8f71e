"""Sessions, approvals and events in words. Terminals and editors all show these, and add no text of their own."""

import time
from collections.abc import Iterator, Sequence

from lsp_server import agents
from lsp_server.catalog.catalog import Catalog
from lsp_server.changes import alerts
from lsp_server.conversations import roster
from lsp_server.conversations.roster import ListedAgent
from lsp_server.diagnostics.spelling import did_you_mean, nearest_mode
from lsp_server.enforcement.context import can_confine, can_isolate, need_of, tries_commands
from lsp_server.model import limits
from lsp_server.model.approvals import Approval, Outcome
from lsp_server.model.builtins import PROTECTED
from lsp_server.model.denials import Denial
from lsp_server.model.grants import widening
from lsp_server.model.modes import UNKNOWN_MODE
from lsp_server.model.sessions import Session
from lsp_server.model.words import counted, one_line, quoted, series
from lsp_server.protocol.results import AnswerChoice, Notice, PromptLine
from lsp_server.system.paths import below
from lsp_server.workspace import accepting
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
    "superseded": "A newer request, or a change of mode, replaced it.",
}


def notices(workspace: Workspace, session: Session) -> list[Notice]:
    """Return what the user should know about a session, besides its mode."""
    mode, catalog, found = session.mode, workspace.state().catalog, list[Notice]()

    def warn(text: str, flag: str | None = None) -> None:
        found.append(Notice(text=text, flag=flag, isWarning=True))

    def note(text: str, flag: str | None = None) -> None:
        found.append(Notice(text=text, flag=flag, isWarning=False))

    if lost := session.fell_back_from:
        warn(_about_lost(catalog, lost), f"{one_line(lost, 60)} is gone")
    if catalog.project_default and catalog.project_default != catalog.default_mode:
        default = quoted(catalog.project_default)
        note(f"This project's default, {default}, grants more than yours, so it waits for your trust.")
    found += _about_retained(workspace, session)
    found += _about_warnings(workspace)
    if mode.stale:
        warn("Its file has an error, so its last good definition is in use.", "stale")
    if mode.awaits_trust == "trust lapsed":
        warn(
            "Its permissions grew after you trusted it. Trust it again to grant the new ones.", "trust lapsed"
        )
    elif not mode.trusted and mode.slug in PROTECTED:
        note("It keeps the built-in's limits until you trust this project's modes.", mode.awaits_trust)
    elif mode.awaits_trust:
        note("It gets less than it asks for until you trust this project's modes.", "untrusted")
    found += _about_confinement(workspace, session)
    if missed := session.missed_request:
        warn(f"An agent asked for {quoted(missed)} and got no answer.", f"missed {missed}")
    if wider := roster.wider_than(workspace, session):
        warn(_wider_agents(workspace, wider), _wider_flag(wider))
    if session.inherited_from:
        note(f"It follows {one_line(session.inherited_from, 500)} until you pick a mode here.")
    if not session.agent_seen and not roster.recent(workspace):
        note(_about_no_call(roster.installed_hooks(workspace)), NO_AGENT)
    return found


def _about_warnings(workspace: Workspace) -> Iterator[Notice]:
    """Yield the latest warning about a change, which stands for any others."""
    if waiting := alerts.unanswered(workspace):
        latest = waiting[-1]
        text = f"{latest.text} {how_to_answer(latest)}"
        if len(waiting) > 1:
            text += f" `agent-modes changes` shows {counted(len(waiting) - 1, 'more warning')}."
        yield Notice(
            text=text, flag="breach" if latest.event.kind == "breach" else "work lost", isWarning=True
        )


def how_to_answer(alert: alerts.Alert) -> str:
    return f"Run `agent-modes undo --warning {alert.event.id}`, or `agent-modes keep {alert.event.id}`."


def _about_no_call(installed: list[str]) -> str:
    if not installed:
        return "No agent is connected, so nothing enforces this mode."
    advice = "If one is at work here, restart it, and run `agent-modes doctor`."
    return f"The hook is installed for {series(installed)}, and has not been called here yet. {advice}"


def _about_retained(workspace: Workspace, session: Session) -> Iterator[Notice]:
    """Yield a notice for each limit that was loosened, or that is retained after a change."""
    state, slug = workspace.state(), session.mode.slug
    if session.widened:
        is_retained = slug in session.retained
        text = widening(slug, session.widened, is_retained=is_retained)
        yield Notice(text=text, flag="limits retained" if is_retained else None, isWarning=True)
    if others := [each for each in dict.fromkeys(session.retained) if each != slug or not session.widened]:
        text = f"It also keeps the limits of {series(map(quoted, others))}, until you pick a mode."
        yield Notice(text=text, flag=None, isWarning=True)
    for at, text in enumerate(accepting.retained(state)):
        yield Notice(text=text, flag=None if at else "deny entries retained", isWarning=True)
    for text in accepting.lately_lifted(state):
        yield Notice(text=text, flag=None, isWarning=False)


def accepted(lifted: list[str]) -> str:
    return " ".join(lifted) or "No limit is retained, so nothing has changed."


def _about_lost(catalog: Catalog, slug: str) -> str:
    if slug == UNKNOWN_MODE:
        return "This session's mode is not known, so it has Ask's limits until you pick one."
    if slug in (catalog.project_default, catalog.settings.default_mode):
        mode, default = catalog.get(slug), f"The default mode {quoted(slug)}"
        if mode and mode.unavailable:
            return f"{default} is unavailable: {mode.unavailable.rstrip('.')}. Limits hold until you pick a mode."
        if mode is None and (meant := nearest_mode(slug, catalog.all)):
            return f"{default} does not exist{did_you_mean(meant)} Limits hold until you pick a mode."
    return f"{quoted(slug)} is gone. Its limits hold until you pick a mode."


def _about_confinement(workspace: Workspace, session: Session) -> Iterator[Notice]:
    """Yield what holds for a session's commands."""
    state = workspace.state()
    need, is_offline = need_of(state, session), any(mode.is_offline for mode in session.deciders)
    if tries_commands(state, session):
        yield Notice(
            text="It may try commands, confined and without the network.", flag=None, isWarning=False
        )
    if need == "none":
        return
    checked = "checked afterwards" if state.settings.record_changes else "not checked"
    if can_isolate() if is_offline else can_confine():
        text = "Commands are confined to its limits on files."
        names = {each.conversation.agent for each in roster.at_work(workspace)}
        if need == "default" and (others := sorted(names - agents.CONFINED_BY_DEFAULT)):
            text += f" Those of {series(others)} cannot be, and are {checked}."
        yield Notice(text=text, flag=None, isWarning=False)
    elif need == "default":
        text = f"This system cannot confine commands, so what they change is {checked}."
        yield Notice(text=text, flag=None if state.settings.record_changes else "unconfined", isWarning=False)
    elif state.settings.confinement_missing == "run":
        text = "This system cannot confine commands, and your settings let them run unconfined."
        yield Notice(text=text, flag="unconfined", isWarning=True)
    else:
        text = "This system cannot confine commands, so you are asked about each one that would need it."
        yield Notice(text=text, flag=None, isWarning=False)


def _wider_agents(workspace: Workspace, agents: list[ListedAgent]) -> str:
    named = [
        f"{conversation.label} is in {quoted(session.mode.slug)}{place(workspace, conversation.workspace, ' at ')}"
        for conversation, session, _ in agents
    ]
    return f"Some agents are in a wider mode: {_first_few(named)}."


def _first_few(names: Sequence[str]) -> str:
    if len(names) > _AGENTS_NAMED:
        return series([*names[:_AGENTS_NAMED], f"{len(names) - _AGENTS_NAMED} more"])
    return series(names)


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
    """Return a request's prompt. The agent's own words come last, so that they cannot pose as ours."""
    terms = f"Answer by {time.strftime('%H:%M:%S', time.localtime(approval.expires_at))}."
    grants = "; ".join(approval.grants) or "nothing"
    # The reason is ours only for a call that the mode itself asks about.
    is_ours = approval.kind == "tool" and not approval.denial
    reason = approval.reason if is_ours else f"Its reason: {approval.reason}"
    if approval.kind == "tool":
        grants = f"Call: {grants}"
    else:
        grants, terms = f"Newly granted: {grants}.", f"{_affected_agents(approval)} {terms}"
    lines: list[PromptLine] = [
        {"kind": "title", "text": f"{approval.asker} asks: {approval.title}"},
        {"kind": "grants", "text": grants},
        {"kind": "terms", "text": terms},
    ]
    if approval.reason:
        lines.append({"kind": "reason", "text": reason})
    return lines


def _affected_agents(switch: Approval) -> str:
    everyone = f"every agent in session {quoted(switch.session)}"
    if not switch.others:
        return f"This applies to {everyone}."
    start = "Unless it is for only this agent, this" if switch.conversation else "This"
    return f"{start} applies to {everyone}, and so also to {_first_few(switch.others)}."


def choices(approval: Approval) -> list[AnswerChoice]:
    """Return the answers to offer. While others are at work, the narrower yes comes first."""
    if approval.others and approval.conversation:
        return [APPROVE_ONLY, {**APPROVE, "title": "Approve for all"}, REJECT]
    if approval.rule == "unknown-tool":
        return [APPROVE, APPROVE_ALWAYS, REJECT]
    return [APPROVE, REJECT]


def allowed_once(denial: Denial) -> str:
    what = denial.summary or f"make the call of denial {denial.id}"
    return f"{denial.asker} may {what} once, within {limits.EXCEPTION_SECONDS // 60} minutes. Tell it to try again."


def prompt_texts(approval: Approval) -> list[str]:
    return [line["text"] for line in prompt(approval)]


def ending(approval: Approval | None, outcome: Outcome) -> str:
    """Say how a request has ended. Its title is gone if the settings forbid storing text."""
    if approval and approval.title:
        return f"{approval.title} {_ENDINGS[outcome]}"
    return _ENDINGS[outcome]


def too_late(outcome: Outcome) -> str:
    return f"That came too late. {_ENDINGS[outcome]}"


def trust_gains(gains: list[str]) -> str:
    """Say what trust gives one mode."""
    return f"With trust, an agent may also {series(gains)}." if gains else "Trust adds nothing to it."


def preview_lines(approval: Approval, at_most: int) -> list[str]:
    """Return the start of what a tool call would do, for a client that cannot open it as a document."""
    lines = approval.preview.text.splitlines() if approval.preview else []
    if len(lines) > at_most:
        lines[at_most:] = [f"({counted(len(lines) - at_most, 'more line')}: see `agent-modes approvals`)"]
    return lines

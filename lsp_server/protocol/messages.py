"""Sessions in words. Terminals and editors all show these, and add no text of their own."""

import os
from collections.abc import Iterator

from lsp_server import agents
from lsp_server.approvals import missed
from lsp_server.catalog.catalog import Catalog
from lsp_server.changes import alerts
from lsp_server.conversations import roster
from lsp_server.conversations.roster import ListedAgent
from lsp_server.diagnostics.spelling import did_you_mean, nearest_mode
from lsp_server.enforcement.context import can_confine, can_isolate, need_of, tries_commands
from lsp_server.model.builtins import PROTECTED
from lsp_server.model.grants import widening
from lsp_server.model.modes import UNKNOWN_MODE
from lsp_server.model.sessions import Session
from lsp_server.model.words import abridged, counted, one_line, quoted, series
from lsp_server.protocol.results import Notice
from lsp_server.system.paths import below
from lsp_server.workspace import accepting
from lsp_server.workspace.workspace import Workspace

NO_AGENT = "no agent"

AGENTS_NAMED = 3


def notices(workspace: Workspace, session: Session) -> list[Notice]:
    """Return what the user should know about a session, besides its mode."""
    mode, catalog, found = session.mode, workspace.state().catalog, list[Notice]()

    def warn(text: str, flag: str | None = None) -> None:
        found.append(Notice(text=text, flag=flag, isWarning=True))

    def note(text: str, flag: str | None = None) -> None:
        found.append(Notice(text=text, flag=flag, isWarning=False))

    if lost := session.fell_back_from:
        warn(*_about_lost(workspace, lost))
    if catalog.project_default and catalog.project_default != catalog.default_mode:
        default = quoted(catalog.project_default)
        note(f"This project's default, {default}, grants more than yours, so it waits for your trust.")
    if catalog.readers and not catalog.readers.trusted:
        note("This project's readOnlyCommands wait for your trust.")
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
    found += _about_missed(workspace)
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


def _about_missed(workspace: Workspace) -> Iterator[Notice]:
    if not (found := missed.listed(workspace)):
        return
    latest = found[-1]
    text = f"{latest.asker} asked to {latest.action}, and got no answer."
    flag = f"missed {latest.subject if latest.kind == 'switch' else 'call'}"
    if len(found) > 1:
        text += f" `agent-modes approvals` shows {counted(len(found) - 1, 'more missed request')}."
        flag = f"{len(found)} missed"
    yield Notice(text=text, flag=flag, isWarning=True)


def _about_lost(workspace: Workspace, slug: str) -> tuple[str, str]:
    """Return why a session has fallen back, and the flag for that."""
    state = workspace.state()
    if state.catalog.certainty == "doubtful" and state.catalog.get(slug):
        cause = " ".join(state.sources.problems[:1]) or "A file is empty."
        return (
            f"An agent can only read, since a file that may hold limits cannot be read. {cause}",
            "read only",
        )
    return _why_lost(state.catalog, slug), f"{one_line(slug, 60)} is gone"


def _why_lost(catalog: Catalog, slug: str) -> str:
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
    return f"Some agents are in a wider mode: {series(abridged(named, AGENTS_NAMED))}."


def _wider_flag(agents: list[ListedAgent]) -> str:
    if len(agents) > 1:
        return f"{len(agents)} agents in wider modes"
    return f"{agents[0].conversation.agent} in {agents[0].session.mode.slug}"


def place(workspace: Workspace, folder: str, lead: str = "") -> str:
    """Name a folder as seen from a workspace, after `lead`. The workspace's own root needs no name."""
    if folder in (workspace.root, ""):
        return ""
    beside = below(folder, os.path.dirname(workspace.root))
    return lead + one_line(below(folder, workspace.root) or (f"../{beside}" if beside else folder), 200)


def flags(workspace: Workspace, session: Session) -> str:
    """Return the notices in brief, to follow a mode's name."""
    return "".join(f" [{notice['flag']}]" for notice in notices(workspace, session) if notice["flag"])


def status(workspace: Workspace, session: Session) -> str:
    return " ".join(
        [f"Mode: {session.mode.title}.", *(notice["text"] for notice in notices(workspace, session))]
    )


def trust_gains(gains: list[str]) -> str:
    """Say what trust gives one mode."""
    return f"With trust, an agent may also {series(gains)}." if gains else "Trust adds nothing to it."

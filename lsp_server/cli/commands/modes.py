"""Seeing and changing the mode, and asking what it allows."""

from argparse import Namespace

from lsp_server.cli.exit_codes import ASK, NO, YES
from lsp_server.cli.opening import in_workspace, reading_workspace
from lsp_server.cli.output import print_json, print_result, print_table, styled
from lsp_server.conversations import own_modes, roster
from lsp_server.enforcement import checking
from lsp_server.enforcement.available_tools import available_tools
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.grants import abilities
from lsp_server.model.modes import Mode
from lsp_server.model.sessions import Session
from lsp_server.model.words import abridged, counted, one_line, series, without_controls
from lsp_server.policy.calls import SEARCH_OPTIONS, Call, ToolSearch
from lsp_server.protocol import messages, views
from lsp_server.workspace.workspace import Workspace

_AGENTS_NAMED = 5


def describe(workspace: Workspace, session: Session) -> list[str]:
    return [
        f"Mode: {styled(session.mode.title, 'bold')}",
        f"An agent may: {'; '.join(abilities(session.deciders)) or 'use no tool group'}.",
        *(styled(notice["text"], "yellow") for notice in messages.notices(workspace, session)),
    ]


@reading_workspace
def status(workspace: Workspace, arguments: Namespace) -> None:
    session, waiting = workspace.session(arguments.session), len(workspace.pending())
    if arguments.json:
        print_json(views.session(workspace, session))
    elif arguments.short:
        line = session.mode.slug + messages.flags(workspace, session).removesuffix(f" [{messages.NO_AGENT}]")
        if workspace.problems():
            line += " [error]"
        if waiting:
            line += f" [{waiting} waiting]"
        print(line)
    else:
        print(*describe(workspace, session), sep="\n")
        if apart := [each for each in roster.at_work(workspace) if each.conversation.has_own_mode]:
            modes = (f"{each.conversation.label} in {each.session.mode.slug}" for each in apart)
            print(f"With a mode of its own: {series(abridged(list(modes), _AGENTS_NAMED))}.")
        if waiting:
            print(f"{counted(waiting, 'request')} waiting: see `agent-modes approvals`.")


@reading_workspace
def welcome(workspace: Workspace, arguments: Namespace) -> None:
    """Show the mode and the next step, for `agent-modes` on its own."""
    session = workspace.session(arguments.session)
    if workspace.pending():
        step = "An agent is waiting for your answer: agent-modes approvals"
    elif workspace.problems():
        step = "Fix the problem above: agent-modes check"
    elif not (session.agent_seen or roster.recent(workspace)):
        step = "Connect your agents, or see why one has not called: agent-modes install --all; agent-modes doctor"
    else:
        step = "See the modes, and pick one: agent-modes list; agent-modes switch MODE"
    print(*describe(workspace, session), "", step, "For every command: agent-modes --help", sep="\n")


@in_workspace
def switch(workspace: Workspace, arguments: Namespace) -> None:
    if arguments.agent:
        workspace, session = own_modes.switch_agent(workspace, arguments.agent, arguments.mode)
    elif arguments.all:
        session = own_modes.switch_all(workspace, arguments.session, arguments.mode)
    else:
        session = workspace.switch(arguments.session, arguments.mode)
    lines = describe(workspace, session)
    if arguments.agent:
        lines.append("That is for this agent alone. `agent-modes rejoin` gives it the others' mode again.")
    print_result(arguments, views.session(workspace, session), "\n".join(lines))


@in_workspace
def rejoin(workspace: Workspace, arguments: Namespace) -> None:
    workspace, session = own_modes.rejoin(workspace, arguments.agent, arguments.session)
    print_result(arguments, views.session(workspace, session), "\n".join(describe(workspace, session)))


@reading_workspace
def list_modes(workspace: Workspace, arguments: Namespace) -> None:
    catalog = workspace.state().catalog
    if arguments.json:
        print_json(views.modes(catalog, everything=arguments.all))
        return
    current = workspace.session(arguments.session).mode.slug
    rows = []
    shown = catalog.all if arguments.all else catalog.listed
    for mode in shown:
        mark = "*" if mode.slug == current else " "
        rows.append((f"{mark} {mode.slug}", one_line(mode.name, 40), mode.source, _about(mode)))
    print_table(rows)


def _about(mode: Mode) -> str:
    if mode.unavailable:
        return f"unavailable: {mode.unavailable}"
    about = one_line(mode.description or "; ".join(abilities(with_ceiling(mode))), 70)
    return f"[stale] {about}" if mode.stale else about


@reading_workspace
def tools(workspace: Workspace, arguments: Namespace) -> None:
    session = checking.in_mode(workspace, arguments.session, arguments.mode)
    if arguments.json:
        print_json(views.tools(workspace, session))
    else:
        print_table([[each or "" for each in tool] for tool in available_tools(workspace.state(), session)])


@reading_workspace
def instructions(workspace: Workspace, arguments: Namespace) -> None:
    briefing = views.instructions_for(
        workspace, checking.in_mode(workspace, arguments.session, arguments.mode)
    )
    print_result(arguments, briefing, without_controls(briefing["text"]))


@reading_workspace
def can(workspace: Workspace, arguments: Namespace) -> int:
    call = Call(
        arguments.tool,
        tuple(arguments.path),
        arguments.command,
        arguments.server,
        arguments.target_mode,
        mcp_tool=arguments.mcp_tool,
    )
    if workspace.state().settings.tool_named(call.tool) == "search_files":  # as the hook takes an agent's own
        call = call._replace(search=ToolSearch(call.paths, SEARCH_OPTIONS, globs=(), exclusion_key=""))
    decision = checking.check(workspace, checking.in_mode(workspace, arguments.session, arguments.mode), call)
    code, colour = {"allow": (YES, "green"), "ask": (ASK, "yellow"), "deny": (NO, "red")}[decision.decision]
    print_result(
        arguments,
        views.decision(decision),
        f"{styled(decision.decision, colour)} ({decision.rule}): {decision.reason}",
    )
    return code

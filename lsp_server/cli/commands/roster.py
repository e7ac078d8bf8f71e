"""The agents at work and their sessions, and starting an agent in a mode of its own."""

import os
import signal
import subprocess
from argparse import Namespace
from collections.abc import Mapping, Sequence

from lsp_server.agents import AGENTS
from lsp_server.cli.exit_codes import MISUSE
from lsp_server.cli.opening import in_workspace, reading_workspace
from lsp_server.cli.output import print_json, print_table, warn
from lsp_server.conversations import own_modes, roster
from lsp_server.conversations.roster import ListedAgent
from lsp_server.install.versions import installed_version
from lsp_server.model.environment import SESSION
from lsp_server.model.sessions import short_id
from lsp_server.model.words import one_line, quoted, series
from lsp_server.protocol import messages, times, views
from lsp_server.system import programs
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace


@reading_workspace
def list_agents(workspace: Workspace, arguments: Namespace) -> None:
    agents = roster.recent(workspace)
    if arguments.json:
        print_json(views.agents(workspace, agents))
    elif agents:
        print_table(agents_table(workspace, agents))
    elif installed := roster.installed_hooks(workspace):
        print(f"No agent has worked here in the last day. The hook is installed for {series(installed)}.")
    else:
        print("No agent has worked here in the last day. To connect one: agent-modes install NAME")


def agents_table(workspace: Workspace, agents: Sequence[ListedAgent]) -> list[tuple[str, ...]]:
    rows: list[tuple[str, ...]] = [("ID", "AGENT", "MODE", "STATUS", "FILES", "SEEN", "FOLDER", "TITLE")]
    for conversation, session, changed_files in agents:
        origin = conversation.origin
        rows.append(
            (
                short_id(conversation.id),
                f"- {origin.type or 'subagent'}" if origin else conversation.agent,
                f"{session.mode.slug} (own)"
                if conversation.has_own_mode and not origin
                else session.mode.slug,
                conversation.status,
                "" if origin else f"{changed_files:,}",
                times.ago(workspace.process.clock() - conversation.last_seen),
                messages.place(workspace, conversation.folder) or ".",
                conversation.title or "",
            )
        )
    return rows


@in_workspace
def list_sessions(workspace: Workspace, arguments: Namespace) -> None:
    workspace.session(arguments.session)
    if arguments.json:
        print_json(views.sessions(workspace))
        return
    agents = [agent for agent in roster.at_work(workspace) if agent.conversation.workspace == workspace.root]
    rows = []
    for session in roster.sessions_in_use(workspace):
        users = [agent.conversation.label for agent in agents if agent.session.name == session.name]
        rows.append((one_line(session.name), session.mode.slug, ", ".join(users)))
    print_table([("SESSION", "MODE", "AGENTS"), *rows])


def execute(arguments: Namespace) -> int:
    name, *rest = arguments.command
    program = programs.find(name)
    if program is None:
        warn(f"{quoted(name)} was not found.")
        return MISUSE
    with Host() as host:
        session = own_modes.begin_for_exec(host.workspace(arguments.workspace), arguments.mode)
    rest, variables = _without_shared_server(program, rest)
    command, environment = [program, *rest], {**os.environ, **variables, SESSION: session.name}
    if os.name == "nt":  # it has no exec, and sends Ctrl-C to both processes
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call(command, env=environment)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    try:
        os.execve(program, command, environment)
    except OSError as error:
        warn(f"{quoted(name)} could not be run: {error.strerror}.")
        return MISUSE


def _without_shared_server(program: str, arguments: list[str]) -> tuple[list[str], Mapping[str, str]]:
    """Return the arguments and variables that keep an agent from a server, which would not see this session."""
    agent = AGENTS.get(os.path.splitext(os.path.basename(program))[0])
    server = agent and agent.shared_server
    if not (agent and server):
        return arguments, {}
    if server.since and (installed_version(agent.name, program) or server.since) < server.since:
        return arguments, {}
    if server.flag and server.flag not in arguments:
        arguments = [server.flag, *arguments]
    return arguments, server.variables

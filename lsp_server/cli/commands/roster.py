"""The agents at work and their sessions, and starting an agent in a mode of its own."""

import os
import signal
import subprocess
from argparse import Namespace
from collections.abc import Sequence

from lsp_server.agents import AGENTS
from lsp_server.cli.exit_codes import MISUSE
from lsp_server.cli.opening import in_workspace, reading_workspace
from lsp_server.cli.output import print_json, print_table, warn
from lsp_server.conversations import own_modes, roster
from lsp_server.conversations.roster import ListedAgent
from lsp_server.model.environment import SESSION
from lsp_server.model.sessions import short_id
from lsp_server.model.words import one_line, quoted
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
    else:
        print("No agent has worked here in the last day. To connect one: agent-modes install NAME")


def agents_table(workspace: Workspace, agents: Sequence[ListedAgent]) -> list[tuple[str, ...]]:
    rows = [
        (
            short_id(conversation.id),
            conversation.agent,
            session.mode.slug,
            times.ago(workspace.process.clock() - conversation.last_seen),
            messages.place(workspace, conversation.folder) or ".",
            conversation.title or "",
        )
        for conversation, session in agents
    ]
    return [("ID", "AGENT", "MODE", "SEEN", "FOLDER", "TITLE"), *rows]


@in_workspace
def list_sessions(workspace: Workspace, arguments: Namespace) -> None:
    workspace.session(arguments.session)
    if arguments.json:
        print_json(views.sessions(workspace))
        return
    agents = [agent for agent in roster.recent(workspace) if agent.conversation.workspace == workspace.root]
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
    command = [program, *_flags_for(name, rest), *rest]
    environment = os.environ | {SESSION: session.name}
    if os.name == "nt":  # it has no exec, and sends Ctrl-C to both processes
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call(command, env=environment)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and the program would inherit that
    try:
        os.execve(program, command, environment)
    except OSError as error:
        warn(f"{quoted(name)} could not be run: {error.strerror}.")
        return MISUSE


def _flags_for(program: str, given: list[str]) -> list[str]:
    """Keep an agent from a shared server, whose hooks would not see this terminal's session."""
    agent = AGENTS.get(os.path.splitext(os.path.basename(program))[0])
    if agent and agent.shared_server and agent.shared_server.flag not in given:
        return [agent.shared_server.flag]
    return []

"""`agent-modes confine`: run one command, with the mode enforced by the kernel."""

import os
import shlex
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING

from lsp_server.cli.environment import use_folders
from lsp_server.cli.output import warn
from lsp_server.confine import tickets
from lsp_server.confine.tickets import Ticket
from lsp_server.enforcement.context import can_confine, can_isolate
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.system.folders import Folders
from lsp_server.workspace.host import Host, even_if_unwritable
from lsp_server.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lsp_server.confine.guard import Guard
    from lsp_server.confine.planning import Confinement

_NOT_CONFINED = 125  # as `env` and `timeout` have it


def confine(arguments: Namespace) -> int:
    use_folders(vars(arguments))
    try:
        ticket = _ticket(arguments)
    except Refusal as refusal:
        warn(f"The command was not run. {refusal}")
        return _NOT_CONFINED
    if not (can_confine() or ticket.may_run_unconfined):
        warn(
            "This system cannot confine a command, so it was not run. `agent-modes doctor` says what that needs."
        )
        return _NOT_CONFINED
    from lsp_server.confine import running  # it imports only on Linux

    if not can_confine():  # as in an agent's own sandbox
        running.execute(arguments.command, dict(os.environ))

    def plan(
        cleanup: ExitStack, on_stray: Callable[[str], None]
    ) -> "tuple[Confinement, Callable[[Guard, int], str]]":
        return even_if_unwritable(lambda host: _plan(host, ticket, arguments.command, cleanup, on_stray))

    ending = running.run(arguments.command, plan)
    if ending.message:
        warn(ending.message)
    sys.stderr.flush()
    return running.end_as(ending.code)


def _ticket(arguments: Namespace) -> Ticket:
    if arguments.ticket:
        return tickets.redeem(Folders.from_environment(), arguments.ticket, arguments.command)
    session = arguments.named_session if arguments.mode else arguments.session
    return Ticket(arguments.workspace, session, arguments.mode, arguments.agent, arguments.exception)


def _plan(
    host: Host, ticket: Ticket, command: list[str], cleanup: ExitStack, on_stray: Callable[[str], None]
) -> "tuple[Confinement, Callable[[Guard, int], str]]":
    from lsp_server.confine.advice import Advice
    from lsp_server.confine.planning import Planner

    workspace = host.workspace(ticket.workspace)
    session = workspace.state().narrowed_for(ticket.subagent, _session(workspace, ticket))
    confinement = Planner(workspace, session, command, cleanup).plan(ticket, on_stray)
    if confinement.floor.is_offline and not can_isolate():
        raise Refusal(
            "run-failed", "This system cannot keep it from the network. That needs Linux 6.12 or later."
        )
    advice = Advice(
        session, workspace.root, shlex.join(command), ticket.exception, confinement.floor.is_offline
    )
    return confinement, advice.after


def _session(workspace: Workspace, ticket: Ticket) -> Session:
    """Return the session to enforce. Given both a session and a mode, both are enforced."""
    session = workspace.session(ticket.session) if ticket.session else Session("", ())
    if ticket.mode is None or (session.deciders and session.mode.slug == ticket.mode):
        return session
    return session._replace(
        deciders=session.deciders + with_ceiling(workspace.state().catalog.require(ticket.mode))
    )

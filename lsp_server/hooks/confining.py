"""Having an agent run a command confined, in the way that leaves its own rules alone."""

import os
from contextlib import suppress

from lsp_server.agents.replies import Reply
from lsp_server.confine import wrapping
from lsp_server.confine.tickets import Ticket
from lsp_server.hooks.payloads import HookEvent
from lsp_server.model import limits
from lsp_server.system import disk
from lsp_server.workspace.workspace import Workspace


def wraps_freely(event: HookEvent, workspace: Workspace) -> bool:
    """Whether wrapping a command would neither cost a prompt, nor hide it from a rule."""
    agent = event.agent
    if not event.can_be_rewritten or any(each in f"{event.cwd}/" for each in agent.guarded_folders.split()):
        return False
    if agent.rules_file:
        own, _ = agent.rules_file.paths(workspace.process.folders.home, os.environ, workspace.root)
        with suppress(OSError):
            return b"--ticket" in disk.read(own, limits.FILE_BYTES)
    return agent.wrapping == "plain" or _is_started_by_shell(event)


def confined(
    event: HookEvent, workspace: Workspace, ticket: Ticket, command: str, question: str | None
) -> Reply:
    # A background run sees only a command's text, and must find the wrapper there.
    if (
        _is_started_by_shell(event)
        and command == event.input["command"]
        and not workspace.state().run_of(ticket.session or "")
    ):
        return {
            "hookSpecificOutput": {"wrapper": wrapping.wrapped(workspace, ticket, command, is_shown=False)}
        }
    is_shown = event.agent.wrapping in ("shown", "in-shell")
    line = wrapping.wrapped(workspace, ticket, command, is_shown=is_shown)
    return event.agent.replies.rewrite({**event.input, "command": line}, question)


def came_wrapped(event: HookEvent, command: str) -> bool:
    return (
        event.can_be_rewritten and wrapping.inner(event.input["command"]) == command != event.input["command"]
    )


def _is_started_by_shell(event: HookEvent) -> bool:
    return event.agent.wrapping == "in-shell" and event.payload.get("shell_starts_wrapper") is True

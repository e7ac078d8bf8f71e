"""Telling who an event is about: a conversation, or one of its subagents."""

import os

from lsp_server.conversations import registration, subagents
from lsp_server.conversations.registration import Visit
from lsp_server.hooks.payloads import HookEvent, text
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation
from lsp_server.model.words import quoted
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace


def identify(host: Host, event: HookEvent, session: str) -> tuple[Workspace, Conversation | None]:
    """Register an event, and return its caller. That is None at the end of a subagent that was never seen."""
    _require_own_session(event, session)
    visit = Visit(event.conversation, event.agent.name, session, event.folder, event.cwd, event.prompt)
    if event.subagent:
        visit = visit._replace(folder=None, prompt=None)
    workspace, main = registration.register(host, visit)
    if main.id is None:
        return workspace, main
    caller = _caller(workspace, main, event)
    if caller and caller.id != main.id and event.moment == "tool":
        caller = subagents.note_call(workspace, caller, event.cwd)
    return workspace, caller


def _caller(workspace: Workspace, main: Conversation, event: HookEvent) -> Conversation | None:
    if event.subagent and event.moment == "subagent-end":
        return subagents.find(workspace, main, event.subagent)
    if event.subagent:
        return subagents.named(workspace, main, event.subagent, text(event.payload, "agent_type"))
    link = event.agent.subagents.link
    if link == "separate" and event.moment == "tool":
        return subagents.adopted(workspace, main)
    if link == "unnamed" and event.moment in ("tool", "after") and event.our_tool != "new_task":
        return subagents.unnamed(workspace, main)
    return main


def _require_own_session(event: HookEvent, session: str) -> None:
    server = event.agent.shared_server
    if server and session != DEFAULT_SESSION and server.is_in_use(event.payload, os.environ):
        why = f"The agent's shared server has the session of whichever terminal started it, {quoted(session)}"
        raise Refusal("unknown-agent", f"{why}. The user must run `{server.stop_command}`, and start again.")

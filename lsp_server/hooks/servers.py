"""Telling from a tool's name which MCP server it belongs to."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress

from lsp_server.hooks.payloads import HookEvent, text
from lsp_server.model import limits
from lsp_server.model.sessions import Session
from lsp_server.model.tools import SERVER_NAME, SERVER_TOOLS
from lsp_server.system import disk
from lsp_server.workspace.state import State


def own_tool(event: HookEvent) -> str | None:
    """Return the tool of our own MCP server that is called, if one is."""
    name = event.tool
    if isinstance(context := event.payload.get("mcp_context"), dict):
        name = f"{context.get('server_name')}_{context.get('tool_name')}"
    if not name.endswith(SERVER_TOOLS) or event.payload.get("mcp_server_name") not in (None, SERVER_NAME):
        return None
    server = f"(?:{SERVER_NAME.replace('-', '[-_]')}|modes)"
    found = re.fullmatch(rf"(?:MCP:|(?:mcp__?)?{server}(?:__?|-))({'|'.join(SERVER_TOOLS)})", name)
    return found[1] if found else None


def server_of(event: HookEvent, known: Iterable[str]) -> str | None:
    """Return the tool's server: None if it is no MCP tool, and empty text if the server cannot be told.

    `known` are the servers that the mode or the settings name.
    """
    tool, payload = event.tool, event.payload
    if isinstance(context := payload.get("mcp_context"), dict):
        return text(context, "server_name") or ""
    if tool.startswith("MCP:"):
        return text(payload, "mcp_server_name") or ""
    if tool.startswith("mcp__"):
        server = tool.split("__")[1]
        return next((each for each in known if _simplified(each) == _simplified(server)), server)
    if not tool.startswith(event.agent.mcp_prefix):
        return None

    # One character parts the server from the tool, and both may hold more of the same.
    name, separator = tool.removeprefix(event.agent.mcp_prefix), event.agent.mcp_separator
    configured = payload.get("mcp_servers")
    if configured is not None:
        return _longest_prefix(name, configured)
    if separator not in name:
        return None
    return _longest_prefix(name, known) or name.partition(separator)[0]


def tool_of(event: HookEvent, server: str) -> str | None:
    """Return an MCP tool's own name, without its server's, if that can be told."""
    if isinstance(context := event.payload.get("mcp_context"), dict):
        return text(context, "tool_name")
    if event.tool.startswith("MCP:"):
        return event.tool.removeprefix("MCP:")
    if event.tool.startswith("mcp__"):
        return event.tool.removeprefix("mcp__").partition("__")[2] or None
    return event.tool.removeprefix(event.agent.mcp_prefix)[len(server + event.agent.mcp_separator) :] or None


def is_checked_again(event: HookEvent, home: str) -> bool:
    """Whether our hook is also installed for the agent's later event, which names an MCP call's server."""
    agent, file = event.agent, event.agent.hooks_file
    if agent.mcp_event in (None, event.name):
        return False
    # Only the user's own file counts: a project's could hold a line that merely looks like ours.
    path = os.path.join(file.folder.path(home, os.environ), file.name)
    with suppress(OSError, ValueError, LookupError, TypeError):
        hooks = json.loads(disk.read(path, limits.FILE_BYTES))["hooks"][agent.mcp_event]
        return any(
            f" hook {agent.name}" in hook.get("command", "") for hook in hooks if isinstance(hook, dict)
        )
    return False


def _longest_prefix(name: str, servers: Iterable[str]) -> str | None:
    fitting = [server for server in servers if _simplified(name).startswith(f"{_simplified(server)}_")]
    return max(fitting, key=len, default=None)


def _simplified(name: str) -> str:
    """Replace the characters that a tool's name may not hold, as agents do."""
    return re.sub("[^a-z0-9]", "_", name.lower())


def named_servers(state: State, session: Session) -> list[str]:
    """Return the MCP servers that the modes and the settings name."""
    denies = [*(source.deny for source in state.deny_sources), *(mode.deny for mode in session.deciders)]
    denied = [
        pattern.removeprefix("!").partition("/")[0]
        for deny in denies
        for pattern in (*deny.mcp, *deny.asked.mcp)
    ]
    allowed = [name for mode in session.deciders for name in mode.mcp_servers or ()]
    return [
        *allowed,
        *state.settings.read_only_mcp_servers,
        *(name for name in denied if "*" not in name),
    ]

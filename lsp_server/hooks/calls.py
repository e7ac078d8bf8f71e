"""An agent's tool call as one of ours."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from lsp_server.hooks.adapters import HOUSEKEEPING, Adapter
from lsp_server.hooks.payloads import BadPayload, Event, text
from lsp_server.model import tools
from lsp_server.policy.calls import Call, relative
from lsp_server.policy.patches import patched_paths
from lsp_server.system.paths import locate, with_slashes
from lsp_server.workspace.agents import SERVER_NAME, SERVER_TOOLS
from lsp_server.workspace.workspace import Workspace

_PATH_KEYS = frozenset(
    {"file_path", "filePath", "filePaths", "notebook_path", "path", "paths", "dirPath"}
    | {"target_file", "target_notebook", "source", "destination"}
)
_PATCH_KEYS = ("command", "input", "patch", "patchText")
_FOLDER_KEYS = ("dir_path", "workdir", "working_directory", "cwd")

# Their `command` is not for a shell, or not for a POSIX one.
_OPAQUE_COMMANDS = ("PowerShell", "run_vscode_command", "write_stdin", "send_to_terminal")


def own_tool(event: Event, payload: Mapping[str, Any]) -> str | None:
    """Which tool of our own MCP server is called, if one is."""
    context = payload.get("mcp_context")
    name = (
        f"{context.get('server_name')}_{context.get('tool_name')}"
        if isinstance(context, dict)
        else event.tool
    )
    if not name.endswith(SERVER_TOOLS) or payload.get("mcp_server_name") not in (None, SERVER_NAME):
        return None
    server = f"(?:{SERVER_NAME.replace('-', '[-_]')}|modes)"
    found = re.fullmatch(rf"(?:MCP:|(?:mcp__?)?{server}__?)({'|'.join(SERVER_TOOLS)})", name)
    return found[1] if found else None


def call_of(
    event: Event, payload: Mapping[str, Any], adapter: Adapter, workspace: Workspace, servers: Iterable[str]
) -> Call | None:
    """None for housekeeping. `servers` are the MCP servers that the mode or the settings name."""
    settings, tool = workspace.catalog.settings, adapter.catalogue_name(event.tool)
    if tool == HOUSEKEEPING or (event.tool == "write_stdin" and not event.input.get("chars")):
        return None
    is_aliased = event.tool.lower() in settings.tool_aliases
    if (
        tool is None
        and not is_aliased
        and (server := _server(event.tool, payload, adapter, servers)) is not None
    ):
        return Call("use_mcp_tool", server=server or None)
    tool = tool or event.tool
    name = settings.tool_named(tool)
    if name == "execute_command":
        folder = os.path.join(event.cwd, text(event.input, *_FOLDER_KEYS) or "")
        return Call(tool, command=_command(event, adapter), folder=folder)
    if name == "access_mcp_resource":
        return Call(tool, server=text(event.input, "server", "serverName", "server_name"))
    if tools.GROUP_OF.get(name, "edit") != "edit":
        return Call(tool)
    patches = [
        patch for key in _PATCH_KEYS if name == "apply_patch" and (patch := _joined(event.input.get(key)))
    ]
    named = [*_paths(event.input), *(path for patch in patches for path in patched_paths(patch))]
    paths = tuple(
        path for path in dict.fromkeys(named) if not _is_agents_own(path, event.cwd, adapter, workspace)
    )
    return Call(tool, paths, folder=event.cwd) if paths or not named or name not in tools.GROUP_OF else None


def _paths(value: object, key: str = "") -> Iterator[str]:
    if isinstance(value, Mapping):
        for inner, each in value.items():
            yield from _paths(each, inner)
    elif isinstance(value, list):
        for each in value:
            yield from _paths(each, key)
    elif key in _PATH_KEYS and value is not None:
        if not isinstance(value, str):
            raise BadPayload(f'"{key}" is not text')
        yield value


def _joined(value: object) -> str | None:
    return (
        "\n".join(map(str, value)) if isinstance(value, list) else value if isinstance(value, str) else None
    )


def _command(event: Event, adapter: Adapter) -> str | None:
    words = event.input.get("command")
    if isinstance(words, list) and all(isinstance(word, str) for word in words):
        return " ".join(map(_quoted, words))
    command = text(event.input, "command", "cmd", "chars")
    # On Windows, Codex too calls its tool Bash, but runs PowerShell.
    is_git_bash = (adapter.name, event.tool) == ("claude", "Bash")
    is_opaque = event.tool in _OPAQUE_COMMANDS or (os.name == "nt" and not is_git_bash)
    return f"eval {_quoted(command)}" if command and is_opaque else command


def _quoted(word: str) -> str:
    return "'" + word.replace("'", "'\\''") + "'"


def _server(tool: str, payload: Mapping[str, Any], adapter: Adapter, servers: Iterable[str]) -> str | None:
    """None if this is no MCP tool, and empty if its server cannot be told."""
    if isinstance(context := payload.get("mcp_context"), dict):
        return text(context, "server_name") or ""
    if tool.startswith("MCP:"):
        return text(payload, "mcp_server_name") or ""
    if tool.startswith("mcp__"):
        server = tool.split("__")[1]
        return next((known for known in servers if _simplified(known) == _simplified(server)), server)
    if adapter.name != "opencode" and not tool.startswith("mcp_"):
        return None
    # A single underscore parts the server from the tool, and both may hold more of them.
    rest, configured = (
        tool if adapter.name == "opencode" else tool.removeprefix("mcp_"),
        payload.get("mcp_servers"),
    )
    for known in sorted(servers if configured is None else configured, key=len, reverse=True):
        if _simplified(rest).startswith(f"{_simplified(known)}_"):
            return str(known)
    return rest.partition("_")[0] if configured is None and "_" in rest else None


def _simplified(name: str) -> str:
    """Agents replace the characters that a tool's name may not hold."""
    return re.sub("[^a-z0-9]", "_", name.lower())


def _is_agents_own(path: str, cwd: str, adapter: Adapter, workspace: Workspace) -> bool:
    location = locate(cwd, path) if path.endswith(".md") else None
    bases = {"~": workspace.host.folders.home, ".": workspace.root}
    return location is not None and any(
        re.fullmatch(adapter.own_files, f"{mark}/{relative(location.real, with_slashes(base))}")
        for mark, base in bases.items()
    )

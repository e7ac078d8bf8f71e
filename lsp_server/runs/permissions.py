"""An agent's permission request, in the Agent Client Protocol, as a tool call of ours."""

from collections.abc import Iterator, Mapping
from typing import Any

from lsp_server.agents import ACP_TITLES, FOLDER_KEYS, PATCH_KEYS, PATH_KEYS
from lsp_server.model.modes import Mode
from lsp_server.model.tools import SERVER_NAME, SERVER_TOOLS
from lsp_server.policy.arguments import leaves, patched_paths
from lsp_server.policy.calls import Call

_TOOL_OF_KIND = {
    "read": "read_file",
    "search": "search_files",
    "fetch": "web_fetch",
    "edit": "write_to_file",
    "move": "write_to_file",
    "delete": "delete_file",
    "execute": "execute_command",
    "think": "update_todo_list",
}


def call_of(request: Mapping[str, Any], mode: Mode) -> Call:
    title = str(request.get("title") or "")
    tool = _TOOL_OF_KIND.get(str(request.get("kind")))
    if tool == "execute_command":
        arguments = _top_texts(request.get("rawInput"))
        folder = next((arguments[key] for key in FOLDER_KEYS if key in arguments), "")
        # Some agents have the command only in the title.
        return Call(
            tool,
            command=arguments.get("command", title),
            folder=folder,
            can_be_wrapped=False,
            wraps_freely=False,
        )
    if tool:
        return Call(tool, tuple(dict.fromkeys(_paths(request))))
    server = _server(request, title, mode)
    if server == SERVER_NAME and any(name in title for name in SERVER_TOOLS):
        return Call("switch_mode")  # each of our own tools does its own asking
    if server:
        name = title.removeprefix(f"{server}_") if title.startswith(f"{server}_") else None
        return Call("use_mcp_tool", server=server, mcp_tool=name)
    return Call(ACP_TITLES.get(title, f"agent:{title}"))


def edits_in(request: Mapping[str, Any]) -> dict[str, object]:
    """Return the changes that a request shows, for the user to read."""
    parts = (_top_texts(part) for part in request.get("content") or ())
    edits = [part for part in parts if part.get("type") == "diff"]
    return {"edits": edits} if edits else {}


def _paths(request: Mapping[str, Any]) -> Iterator[str]:
    for part in (*(request.get("locations") or ()), *(request.get("content") or ())):
        if "path" in (fields := _top_texts(part)):
            yield fields["path"]
    for key, value in _texts(request.get("rawInput")):
        if key in PATH_KEYS:
            yield value
        elif key in PATCH_KEYS:
            yield from patched_paths(value)


def _server(request: Mapping[str, Any], title: str, mode: Mode) -> str | None:
    for key, value in _texts(request.get("_meta")):
        if "server" in key.lower() and value:
            return value
    known = (SERVER_NAME, *(mode.mcp_servers or ()))
    return next((server for server in known if title.startswith(f"{server}_")), None)


def _top_texts(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        return {}
    return {key: each for key, each in value.items() if isinstance(each, str)}


def _texts(tree: object) -> list[tuple[str, str]]:
    return [(key, value) for key, value in leaves(tree) if isinstance(value, str)]

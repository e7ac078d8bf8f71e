"""An agent's permission request, in the Agent Client Protocol, as a tool call of ours."""

from collections.abc import Iterator, Mapping
from typing import Any

from lsp_server.model.modes import Mode
from lsp_server.policy.calls import Call
from lsp_server.policy.patches import patched_paths
from lsp_server.workspace.agents import SERVER_NAME, SERVER_TOOLS

_TOOLS = {
    "read": "read_file",
    "search": "search_files",
    "fetch": "web_fetch",
    "edit": "write_to_file",
    "move": "write_to_file",
    "delete": "delete_file",
    "execute": "execute_command",
    "think": "update_todo_list",
}
# The protocol has no kind for these, so opencode gives their names as titles.
_TITLED = {"todowrite": "update_todo_list", "question": "ask_question", "skill": "skill", "task": "new_task"}


def call_of(request: Mapping[str, Any], mode: Mode) -> Call:
    given, meta = (
        value if isinstance(value := request.get(key), dict) else {} for key in ("rawInput", "_meta")
    )
    title, tool = str(request.get("title") or ""), _TOOLS.get(str(request.get("kind")))
    if tool == "execute_command":  # Gemini CLI has the command only in the title
        folder = next(
            (value for key in ("workdir", "dir_path", "cwd") if isinstance(value := given.get(key), str)), ""
        )
        return Call(
            tool,
            command=command if isinstance(command := given.get("command"), str) else title,
            folder=folder,
        )
    if tool:
        return Call(
            tool, tuple(dict.fromkeys(path for path in _paths(request, given) if isinstance(path, str)))
        )
    named = (value for key, value in _flattened(meta) if "server" in key.lower() and isinstance(value, str))
    server = next(named, None) or next(
        (each for each in (SERVER_NAME, *(mode.mcp_servers or ())) if title.startswith(f"{each}_")), None
    )
    if server == SERVER_NAME and any(name in title for name in SERVER_TOOLS):
        return Call("switch_mode")  # each of our own tools does its own asking
    return Call("use_mcp_tool", server=server) if server else Call(_TITLED.get(title, f"agent:{title}"))


def _paths(request: Mapping[str, Any], given: Mapping[str, Any]) -> Iterator[object]:
    parts = [*(request.get("locations") or ()), *(request.get("content") or ())]
    yield from (part.get("path") for part in parts if isinstance(part, dict))
    yield from (
        value for key, value in _flattened(given) if key.lower().replace("_", "") in ("filepath", "movepath")
    )
    yield from patched_paths(str(given.get("patchText", "")))


def _flattened(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    if isinstance(value, dict | list):
        for inner, each in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from _flattened(each, inner)
    else:
        yield key, value

"""What an agent sends, in one shape."""

import json
import os
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

Kind = Literal["tool", "start", "turn", "other"]

_KINDS: dict[Kind, str] = {
    "tool": "PreToolUse BeforeTool preToolUse beforeShellExecution beforeMCPExecution beforeReadFile",
    "start": "SessionStart sessionStart SubagentStart",
    "turn": "UserPromptSubmit BeforeAgent postToolUse",
    "other": """PostToolUse PostToolUseFailure AfterTool AfterAgent Stop SubagentStop SessionEnd PreCompact
        Notification beforeSubmitPrompt afterFileEdit stop sessionEnd""",
}

# Cursor's narrower events name no tool, and keep its input at the top.
_IMPLIED_TOOLS = {"beforeShellExecution": "Shell", "beforeReadFile": "Read"}


class BadPayload(Exception):
    pass


class Event(NamedTuple):
    name: str
    kind: Kind
    conversation: str | None
    folder: str  # where the conversation is at home
    cwd: str
    tool: str
    input: Mapping[str, Any]
    call_id: str | None


def event_of(payload: Mapping[str, Any]) -> Event:
    from lsp_server.system.paths import native  # here, where a broken installation ends in a denial

    if isinstance(head := payload.get("input"), dict) and isinstance(body := payload.get("output"), dict):
        ours = {
            "tool_name": head.get("tool"),
            "session_id": head.get("sessionID"),
            "tool_use_id": head.get("callID"),
        }
        payload = {
            **payload,
            **ours,
            "tool_input": body.get("args"),
        }  # the arguments of opencode's plugin hook
    name = text(payload, "hook_event_name", "hookEventName") or "PreToolUse"
    kind: Kind = next((kind for kind, names in _KINDS.items() if name in names.split()), "tool")
    tool = text(payload, "tool_name", "toolName") or _IMPLIED_TOOLS.get(name, "")
    if kind == "tool" and not tool:
        raise BadPayload("it names no tool")
    listed = payload.get("workspace_roots")
    roots = [native(root) for root in listed if isinstance(root, str)] if isinstance(listed, list) else []
    cwd = os.path.abspath(native(text(payload, "cwd", "directory") or next(iter(roots), os.curdir)))
    holders = (root for root in roots if os.path.join(cwd, "").startswith(os.path.join(root, "")))
    return Event(
        name=name,
        kind=kind,
        conversation=text(payload, "conversation_id", "session_id", "sessionId"),
        folder=next(holders, next(iter(roots), cwd)),
        cwd=cwd,
        tool=f"MCP:{tool}" if name == "beforeMCPExecution" else tool,
        input=_input(payload if name in _IMPLIED_TOOLS else payload.get("tool_input"))
        if kind == "tool"
        else {},
        call_id=text(payload, "tool_use_id"),
    )


def text(values: Mapping[str, Any], *keys: str) -> str | None:
    """The first of these keys that is set."""
    for key in keys:
        if not isinstance(value := values.get(key), str | None):
            raise BadPayload(f'"{key}" is not text')
        if value:
            return value
    return None


def _input(value: object) -> Mapping[str, Any]:
    if isinstance(value, str):
        try:
            value = json.loads(value) if value.lstrip().startswith("{") else {"input": value}
        except (ValueError, RecursionError):
            raise BadPayload("the tool's input is not JSON") from None
    if not isinstance(value, Mapping | None):
        raise BadPayload("the tool's input is not an object")
    return value or {}

"""What an agent sends, in one shape."""

import json
import os
from typing import NamedTuple

from lsp_server.agents import moment_of
from lsp_server.agents.record import Agent, Moment, Payload


class BadPayload(Exception):
    """Why an agent's message cannot be read."""


class HookEvent(NamedTuple):
    agent: Agent
    name: str
    moment: Moment
    conversation: str | None
    folder: str  # where the conversation is at home
    cwd: str
    tool: str
    input: Payload
    call_id: str | None
    prompt: str | None
    payload: Payload  # all that was sent


def event_of(agent: Agent, payload: Payload) -> HookEvent:
    payload = _unwrapped(payload)
    name = text(payload, "hook_event_name", "hookEventName") or "PreToolUse"
    moment = moment_of(name)
    tool, input = _tool_call(agent, name, payload) if moment == "tool" else ("", {})
    folder, cwd = _folders(payload)
    return HookEvent(
        agent=agent,
        name=name,
        moment=moment,
        conversation=text(payload, "conversation_id", "session_id", "sessionId"),
        folder=folder,
        cwd=cwd,
        tool=tool,
        input=input,
        call_id=text(payload, "tool_use_id"),
        prompt=text(payload, "prompt") if moment == "turn" else None,
        payload=payload,
    )


def text(values: Payload, *keys: str) -> str | None:
    """Return the value of the first of these keys that is set."""
    for key in keys:
        value = values.get(key)
        if not isinstance(value, str | None):
            raise BadPayload(f'"{key}" is not text')
        if value:
            return value
    return None


def _unwrapped(payload: Payload) -> Payload:
    """Our plugin passes on the two arguments that it was given. Give their contents the usual keys."""
    head, body = payload.get("input"), payload.get("output")
    if not (isinstance(head, dict) and isinstance(body, dict)):
        return payload
    return {
        **payload,
        "tool_name": head.get("tool"),
        "session_id": head.get("sessionID"),
        "tool_use_id": head.get("callID"),
        "tool_input": body.get("args"),
    }


def _tool_call(agent: Agent, event: str, payload: Payload) -> tuple[str, Payload]:
    tool = text(payload, "tool_name", "toolName")
    if implied := agent.tools_of_events.get(event):
        return tool or implied, payload
    if not tool:
        raise BadPayload("it names no tool")
    if event == "beforeMCPExecution":
        tool = f"MCP:{tool}"
    return tool, _input(payload.get("tool_input"))


def _input(value: object) -> Payload:
    if isinstance(value, str) and not value.lstrip().startswith("{"):
        return {"input": value}
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            raise BadPayload("the tool's input is not JSON") from None
    if not isinstance(value, dict | None):
        raise BadPayload("the tool's input is not an object")
    return value or {}


def _folders(payload: Payload) -> tuple[str, str]:
    """Return the agent's root folder that holds its working folder, and the working folder."""
    from lsp_server.system.paths import is_within, native  # here, a broken installation ends in a denial

    listed = payload.get("workspace_roots")
    if not isinstance(listed, list):
        listed = []
    roots = [native(root) for root in listed if isinstance(root, str)]
    cwd = os.path.abspath(native(text(payload, "cwd", "directory") or next(iter(roots), os.curdir)))
    holders = [root for root in roots if is_within(cwd, root)]
    return [*holders, *roots, cwd][0], cwd

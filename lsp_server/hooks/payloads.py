"""Converting any agent's payload to a `HookEvent`."""

import json
import os
import time
from typing import NamedTuple

from lsp_server.agents import moment_of
from lsp_server.agents.record import Agent, Moment, Payload
from lsp_server.model import limits

_WAITING_NOTIFICATIONS = (None, "permission_prompt", "elicitation_dialog", "ToolPermission")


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

    @property
    def subagent(self) -> str | None:
        return text(self.payload, "agent_id") if self.agent.subagents.link == "named" else None

    @property
    def our_tool(self) -> str | None:
        """The catalogue's name for the tool, if it has one."""
        return self.agent.by_input(self.tool, self.input) or self.agent.catalogue_name(self.tool)

    @property
    def is_heard(self) -> bool:
        """Whether the model is given the text that we add to our reply."""
        return self.name not in self.agent.deaf_events.split()

    @property
    def is_in_own_plan_mode(self) -> bool:
        sent = self.payload
        return sent.get("permission_mode") == "plan" or sent.get("composer_mode") in ("plan", "ask")

    @property
    def can_be_rewritten(self) -> bool:
        """Whether our reply can replace the command."""
        return (
            self.tool in self.agent.wrapped_shells.split()
            and self.name not in self.agent.tools_of_events
            and isinstance(self.input.get("command"), str)
        )

    @property
    def would_ask_user(self) -> bool:
        """Whether a reply of "ask" would reach the user. It need not, where the agent approves by itself."""
        return self.agent.asks_reliably and self.payload.get("permission_mode") in (None, "default", "plan")


def event_of(agent: Agent, payload: Payload) -> HookEvent:
    name = text(payload, "hook_event_name", "hookEventName") or "PreToolUse"
    moment = moment_of(agent, name)
    tool, input = _tool_call(agent, name, payload) if moment in ("tool", "after") else ("", {})
    if _is_no_news(agent, moment, tool, payload):
        moment = "other"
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
        call_id=text(payload, "tool_use_id") or _fresh_timestamp(payload),
        prompt=_prompt(payload) if moment == "turn" else None,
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


def _is_no_news(agent: Agent, moment: Moment, tool: str, payload: Payload) -> bool:
    """Whether this is a notification about something else, or a read's result from an agent without matchers."""
    if moment == "waiting":
        return text(payload, "notification_type") not in _WAITING_NOTIFICATIONS
    return moment == "after" and not agent.reports(tool)


def _prompt(payload: Payload) -> str:
    """Return what the user typed, without what hooks have put before it."""
    return (text(payload, "prompt") or "").rpartition("</hook_context>")[2].strip()


def _fresh_timestamp(payload: Payload) -> str | None:
    """Return the time of a call that has just been made. It serves as the call's id, where there is no other."""
    sent = payload.get("timestamp")
    earliest = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(time.time() - limits.APPROVAL_SECONDS - 60))
    is_exact = isinstance(sent, str) and sent[:1].isdigit() and "." in sent
    return str(sent) if is_exact and str(sent) >= earliest else None


def _tool_call(agent: Agent, event: str, payload: Payload) -> tuple[str, Payload]:
    tool = text(payload, "tool_name", "toolName")
    if implied := agent.tools_of_events.get(event):
        return tool or implied, payload
    if not tool:
        raise BadPayload("it names no tool")
    if event == agent.mcp_event:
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

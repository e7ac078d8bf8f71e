"""Reading what an agent reports after a tool, and matching that to the call."""

import re

from lsp_server.agents import PATH_KEYS
from lsp_server.confine import wrapping
from lsp_server.hooks import delegation
from lsp_server.hooks.payloads import HookEvent, text
from lsp_server.model.events import CallResult
from lsp_server.policy.arguments import leaves
from lsp_server.system import disk

_RESULT_KEYS = ("exit_code", "error", "tool_response", "tool_result", "tool_output")


def key_of(event: HookEvent) -> str:
    """Return what is equal before and after one call. Without an id that is its subject, as the model gave it."""
    subject: object = text(event.payload, "tool_use_id")
    if subject is None:
        paths = [value for key, value in leaves(event.input) if key in PATH_KEYS]
        command = wrapping.inner(str(event.input.get("command", "")))
        subject = paths, command, delegation.type_of(event), delegation.task_of(event)
    return disk.digest(ascii((event.conversation, event.tool, subject)).encode())


def will_be_reported(event: HookEvent) -> bool:
    is_general_event = event.name == event.agent.events["tool"].split()[0]
    return is_general_event and event.conversation is not None and event.agent.reports(event.tool)


def result_of(event: HookEvent) -> tuple[CallResult, int | None]:
    """Return how a call has ended, and a command's exit code if the agent gives it."""
    if event.payload.get("failure_type") == "permission_denied":
        return "not-run", None
    if event.our_tool == "execute_command" and (code := _exit_code(event)) is not None:
        return "failed" if code else "ran", code
    response = event.payload.get("tool_response")
    has_failed = event.name.endswith("Failure") or (isinstance(response, dict) and response.get("error"))
    return "failed" if has_failed else "ran", None


def _exit_code(event: HookEvent) -> int | None:
    result = {key: event.payload[key] for key in _RESULT_KEYS if key in event.payload}
    said = "\n".join(f"{key}: {value}" for key, value in leaves(result, lambda key: key == "returnDisplay"))
    codes = re.findall(event.agent.exit_pattern, said)
    return int(codes[-1][:10] or 0) if codes else None

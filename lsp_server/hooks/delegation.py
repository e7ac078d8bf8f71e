"""Reading the call that starts a subagent, and putting a briefing into its task."""

from lsp_server.agents.record import Payload
from lsp_server.hooks.payloads import HookEvent, text

_START, _END = "<agent-modes>\n", "\n</agent-modes>\n\n"


def type_of(event: HookEvent) -> str | None:
    if event.our_tool != "new_task":
        return None
    return text(event.input, *event.agent.subagents.type_keys.split()) or text(event.payload, "subagent_type")


def task_of(event: HookEvent) -> str | None:
    """Return the task as the model gave it, if the agent lets us change it. Another hook may have done so."""
    task = event.input.get(event.agent.subagents.task_key) if event.our_tool == "new_task" else None
    if not isinstance(task, str):
        return None
    return task.partition(_END)[2] if task.startswith(_START) and _END in task else task


def with_briefing(event: HookEvent, briefing: str) -> Payload:
    task = f"{_START}{briefing.replace(_END, ' ')}{_END}{task_of(event)}"
    return {**event.input, event.agent.subagents.task_key: task}

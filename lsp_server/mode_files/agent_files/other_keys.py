"""The keys of an agent file beyond its tools. In any program's file, one that might be a limit takes tools away."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from lsp_server.mode_files.agent_files import tool_lists
from lsp_server.mode_files.agent_files.draft import CHANGING, COMMON, MCP, SHELL, Draft
from lsp_server.model.words import one_line, quoted

_IMPORTED = ("name", "description", "model", "color")
# These describe an agent, or tune its model. None says which tools it may use.
_HARMLESS = """
    argument-hint author background capabilities category created disable disable-model-invocation disabled
    display_name effort emoji example examples expertise handoffs hidden icon id infer initialPrompt
    is_background keywords license maxSteps maxTurns memory metadata modelConfig priority reasoningEffort role
    runConfig skills steps tags target temperature textVerbosity thinking timeout_mins title top_p triggers type
    updated user-invocable user-invokable variant version user assistant context commentary
"""
_PLAIN = {tool_lists.simplified(key) for key in (*_IMPORTED, *_HARMLESS.split())}

# For each of these keys, the values that limit nothing. Any other withholds what could change something.
_UNLIMITED: dict[str, tuple[object, ...]] = {
    "readonly": (False,),
    "permissionMode": ("default",),
    "approvalMode": ("default", "bubble"),
    "mode": ("primary", "subagent", "all", "agent"),
    "kind": ("local",),
}
_AUTO_RUN = {
    "permissionMode": ("acceptEdits", "auto", "bypassPermissions"),
    "approvalMode": ("auto-edit", "auto", "yolo"),
}
_EVENT_THAT_BLOCKS_NO_TOOL = re.compile(r"(?i)post|after|session|subagent|stop|precompact|notification")


def is_plain(key: str) -> bool:
    """Whether a key is known to be no limit."""
    return tool_lists.simplified(key) in _PLAIN


def narrow(draft: Draft, keys: Mapping[str, Any], read: Collection[str]) -> None:
    """Hold a draft to each key other than those that its tools were `read` from."""
    for key, value in keys.items():
        if key not in (*read, *_IMPORTED) and value is not None:
            _narrow_by(draft, key, value)


def _narrow_by(draft: Draft, key: str, value: object) -> None:
    if value in _UNLIMITED.get(key, ()):
        return
    if value in _AUTO_RUN.get(key, ()):
        draft.losses.append(f"{key} is not imported, so nothing runs unasked")
    elif (key, value) == ("kind", "remote"):
        draft.withhold(COMMON, "A remote agent has no tool on this machine, so the mode has none")
    elif key == "readonly" and value is True:
        draft.shell_only_reads = True
        draft.withhold(CHANGING - {SHELL}, "Under readonly, edits and MCP are withheld")
        if SHELL in draft.tools:
            draft.losses.append("Under readonly, a command is denied unless it is known only to read")
    elif key in _UNLIMITED:
        draft.withhold(
            CHANGING, f"Under {key} {one_line(str(value), 40)}, edits, the shell and MCP are withheld"
        )
    elif key == "agents":
        if value not in ("*", ["*"]):
            why = "A mode cannot name the subagents that it may start, so it starts none"
            draft.withhold({"new_task"}, why)
    else:
        draft.losses.append(f"{quoted(key)} is not imported")
        if key == "hooks":
            draft.withhold(_guarded_by(value), "The tools that a hook could block are withheld")
        elif tool_lists.simplified(key) == "mcpservers":
            if draft.servers is None:
                draft.withhold({MCP}, "It has MCP servers of its own, so the others are withheld")
        elif not is_plain(key):
            draft.withhold(
                CHANGING, f"{quoted(key)} might be a limit, so edits, the shell and MCP are withheld"
            )


def _guarded_by(hooks: object) -> set[str]:
    """Return the tools that the hooks are run before. A matcher that is not a plain name could match any."""
    if not isinstance(hooks, dict):
        return set(COMMON)
    guarded: set[str] = set()
    for event, entries in hooks.items():
        if _EVENT_THAT_BLOCKS_NO_TOOL.match(event):
            continue
        if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
            return set(COMMON)
        for name in (name for entry in entries for name in str(entry.get("matcher")).split("|")):
            guarded |= tool_lists.like(tool_lists.in_any_program(name)) or COMMON
    return guarded

"""The `permissions` of Claude Code's settings, as `deny` and `ask` lists."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from lsp_server.diagnostics.deny_entries import fault_of
from lsp_server.mode_files.agent_files import wildcards
from lsp_server.mode_files.agent_files.draft import as_lists
from lsp_server.mode_files.agent_files.tool_lists import CLAUDE
from lsp_server.mode_files.losses import Losses
from lsp_server.mode_files.packs import Incoming
from lsp_server.model.deny import LIST_KEYS, DenyKey
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted

_RULE = r"(?s)([^\s(]+)\s*(?:\((.*)\))?"
_KEY_OF: dict[str, DenyKey] = {
    "Bash": "command",
    "PowerShell": "command",
    "Read": "read",
    "Grep": "read",
    "Glob": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "Write": "edit",
}


def read(permissions: Mapping[str, Any], anchor: str) -> Incoming:
    """Convert the rules. `anchor` is where a path with one leading slash starts, as the start of a pattern."""
    losses, lists = Losses(), {kind: dict[DenyKey, list[str]]() for kind in LIST_KEYS}
    for kind in LIST_KEYS:
        rules = permissions.get(kind) or []
        if not (isinstance(rules, list) and all(isinstance(rule, str) for rule in rules)):
            raise Refusal(
                "invalid-definition", f"Nothing was imported: permissions.{kind} is not a list of rules."
            )
        for key, entry in (each for rule in rules for each in _entries(rule.strip(), anchor, losses)):
            lists[kind].setdefault(key, []).append(entry)
    starts_in_plan = permissions.get("defaultMode") == "plan"
    for name, value in permissions.items():
        if name == "allow" and value:
            losses.add(['The rules under "allow" are not imported, so nothing new runs unasked'])
        elif name not in (*LIST_KEYS, "allow") and not (name == "defaultMode" and starts_in_plan):
            losses.add([f"{quoted(name)} is not imported, and holds only in Claude Code"])
    return Incoming(
        [],
        losses.lines(),
        as_lists(lists["deny"]).with_ask(as_lists(lists["ask"])),
        "plan" if starts_in_plan else None,
    )


def _entries(rule: str, anchor: str, losses: Losses) -> Iterator[tuple[DenyKey, str]]:
    found = re.fullmatch(_RULE, rule)
    tool, scope = (found[1], (found[2] or "").strip()) if found else ("", "")
    if mcp := re.fullmatch(CLAUDE.mcp_name, tool):
        yield "mcp", f"{mcp['server']}/{mcp['tool'] or '*'}"
    elif tool == "*":
        yield from (("read", "*"), ("command", "*"), ("mcp", "*"))
    elif tool not in _KEY_OF or (tool in ("Grep", "Glob") and not scope):
        losses.add(
            [f"{quoted(rule)} holds only in Claude Code, since a list names files, commands or MCP tools"]
        )
    elif _KEY_OF[tool] == "command":
        yield "command", wildcards.denied_command(re.sub(r":\*$", " *", scope))
    elif fault_of("read", pattern := _pattern(scope or "*", anchor)):
        losses.add([f"{quoted(rule)} cannot be expressed, so it covers every file"])
        yield _KEY_OF[tool], "*"
    else:
        yield _KEY_OF[tool], pattern


def _pattern(path: str, anchor: str) -> str:
    """Return a gitignore pattern that covers a rule's path. There `//` is the top of the disk."""
    if path.startswith("//"):
        return path[1:]
    if path.startswith("/"):
        return anchor + path
    if path.startswith(("~/", "!")):
        return path
    # A relative path starts wherever the agent does, which may be any folder of the project.
    inner = re.sub(r"^(\./|\*\*/)+", "", path) or "*"
    return f"**/{inner}" if "/" in inner.rstrip("/") else inner

"""Replies. No one form suits all agents: given another's keys, some run the tool."""

from typing import Any

from lsp_server.hooks.adapters import Form

Reply = dict[str, Any] | None


def no_opinion(form: Form) -> Reply:
    """Never "allow", which would skip the agent's own prompt. Only Cursor takes silence for a failure."""
    return {"permission": "allow"} if form == "cursor" else None


def denial(form: Form, reason: str) -> Reply:
    if form == "cursor":
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    return {"decision": "deny", "reason": reason} if form == "gemini" else _permission("deny", reason)


def question(reason: str) -> Reply:
    return _permission("ask", reason)


def context(form: Form, event: str, text: str) -> Reply:
    if form == "cursor":
        return {"additional_context": text} if text else {}
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else None


def _permission(decision: str, reason: str) -> Reply:
    fields = {"permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}

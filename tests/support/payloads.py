"""What each agent sends its hook, and what it makes of the reply."""

import json

ENVELOPES = {
    "claude": {"hook_event_name": "PreToolUse", "session_id": "c", "permission_mode": "default"},
    "codex": {"hook_event_name": "PreToolUse", "session_id": "x", "turn_id": "1"},
    "copilot": {"hook_event_name": "PreToolUse", "session_id": "p", "timestamp": "now"},
    "cursor": {"hook_event_name": "preToolUse", "conversation_id": "u", "cursor_version": "2"},
    "gemini": {"hook_event_name": "BeforeTool", "session_id": "g", "timestamp": "now"},
    "kilo": {"session_id": "k", "mcp_servers": ["db", "db_admin"]},
    "cline": {"session_id": "l"},
    "pi": {"session_id": "i"},
    "qwen": {"hook_event_name": "PreToolUse", "session_id": "q", "permission_mode": "default"},
    "opencode": {"session_id": "o", "mcp_servers": ["db", "db_admin"]},
    "vscode": {"hookEventName": "PreToolUse", "sessionId": "v", "timestamp": "now"},
}


def payload(site, agent, tool, input=None, **more):
    return json.dumps(
        {**ENVELOPES[agent], "cwd": str(site.root), "tool_name": tool, "tool_input": input or {}, **more}
    )


def verdict(output, agent):
    """None for no opinion. A reply in another agent's form fails."""
    reply = json.loads(output or "{}")
    if agent == "cursor":
        return {"allow": None, "deny": "deny"}[reply["permission"]]
    if agent in ("copilot", "vscode") and "permissionDecision" in reply:  # they document it at the top
        assert reply.pop("permissionDecision") == reply["hookSpecificOutput"]["permissionDecision"]
        del reply["permissionDecisionReason"]
    if "modifiedArgs" in reply:
        assert reply.pop("modifiedArgs") == reply["hookSpecificOutput"]["updatedInput"]
    if "tool_input" in reply.get("hookSpecificOutput", {}):
        return None
    keys = (
        {"decision", "reason"}
        if agent in ("gemini", "opencode", "kilo", "pi", "cline")
        else {"hookSpecificOutput"}
    )
    assert set(reply) in (set(), keys)
    return reply.get("decision") or reply.get("hookSpecificOutput", {}).get("permissionDecision")


def hook(site, agent, *arguments, registered_as=None, **more):
    result = site.run("hook", registered_as or agent, input=payload(site, agent, *arguments, **more))
    assert result.returncode == 0
    return verdict(result.stdout, agent)

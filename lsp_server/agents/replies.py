"""The forms of a hook's reply. No one form suits all agents: given another's keys, some run the tool."""

from collections.abc import Mapping

Reply = Mapping[str, object] | None  # None prints nothing


class ReplyForm:
    """Claude Code's form, which most agents have taken over."""

    def no_opinion(self) -> Reply:
        """Leave the call to the agent. Saying "allow" would skip its own prompt."""
        return None

    def denial(self, reason: str) -> Reply:
        return before_tool(permissionDecision="deny", permissionDecisionReason=reason)

    def question(self, reason: str) -> Reply:
        return before_tool(permissionDecision="ask", permissionDecisionReason=reason)

    def rewrite(self, input: Mapping[str, object], question: str | None) -> Reply:
        """Leave the call to the agent, with another input. With a `question`, have it ask the user first."""
        fields = {"permissionDecision": "ask", "permissionDecisionReason": question} if question else {}
        return before_tool(**fields, updatedInput=input)

    def allowing(self, reply: Reply) -> Reply:
        """Add to a reply that the agent need not ask the user."""
        fields = (reply or {}).get("hookSpecificOutput")
        fields = fields if isinstance(fields, dict) else {}
        allowed = {**fields, "hookEventName": "PreToolUse", "permissionDecision": "allow"}
        return {**(reply or {}), "hookSpecificOutput": allowed}

    def context(self, event: str, text: str) -> Reply:
        """Give `text`, if there is any, to the model."""
        if not text:
            return None
        return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}


class DecisionForm(ReplyForm):
    """Has the denial at the top."""

    def denial(self, reason: str) -> Reply:
        return {"decision": "deny", "reason": reason}

    def rewrite(self, input: Mapping[str, object], question: str | None) -> Reply:
        return {"hookSpecificOutput": {"tool_input": input}}


def before_tool(**fields: object) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}}

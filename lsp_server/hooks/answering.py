"""What to tell an agent about one event."""

from collections.abc import Callable
from typing import NamedTuple

from lsp_server.agents.replies import Reply
from lsp_server.hooks.calls import call_of
from lsp_server.hooks.payloads import HookEvent
from lsp_server.hooks.servers import own_tool
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation
from lsp_server.model.tools import SERVER_NAME
from lsp_server.policy.calls import Call, Decision
from lsp_server.workspace import conversations, decisions
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

_BRIEFING_BYTES = 8_000  # agents take about 10,000
_WAY_OUT = f"To ask the user for another mode, call the switch_mode tool of the MCP server {SERVER_NAME}."


class Answering(NamedTuple):
    event: HookEvent
    session: str
    extend_deadline: Callable[[float], None]  # by so many seconds

    def reply(self, host: Host) -> Reply:
        event = self.event
        workspace, conversation = conversations.register(
            host, event.conversation, event.folder, self.session, event.agent.name
        )
        if event.moment == "tool":
            return self._decide(workspace, conversation)
        return self._brief(workspace, conversation)

    def _brief(self, workspace: Workspace, conversation: Conversation) -> Reply:
        """Tell the model of its mode: at the start, and again whenever there is something new to say."""
        from lsp_server.workspace import instructions  # a tool call has no use for it

        event = self.event
        text = instructions.briefing(workspace, workspace.session(conversation.session), _BRIEFING_BYTES)
        is_new = conversations.note_briefing(workspace, event.conversation, conversation, text)
        if not (is_new or event.moment == "start"):
            text = ""
        return event.agent.replies.context(event.name, text)

    def _decide(self, workspace: Workspace, conversation: Conversation) -> Reply:
        event, agent = self.event, self.event.agent
        if tool := own_tool(event):
            conversations.announce_call(workspace, conversation, tool, event.input)
            return agent.replies.no_opinion()
        if workspace.process.found_damage:
            return agent.replies.denial(" ".join(workspace.problems()))
        session = workspace.session(conversation.session)
        call = call_of(event, workspace, session)
        if call is None:
            return agent.replies.no_opinion()

        decision = decisions.check(workspace, session, call)
        if decision.mandatory and agent.asks_reliably and workspace.catalog.settings.approvals == "agent":
            return agent.replies.question(decision.reason)
        if decision.mandatory:
            decision = self._ask_user(workspace, session.name, call)
        elif decision.decision == "deny":
            decisions.log_denial(workspace, session.name, agent.name, call, decision)
        if decision.decision == "deny":
            return agent.replies.denial(f"{decision.reason} {_WAY_OUT}")
        return agent.replies.no_opinion()

    def _ask_user(self, workspace: Workspace, session: str, call: Call) -> Decision:
        import asyncio  # slow to import, and few calls wait

        from lsp_server.workspace import waiting
        from lsp_server.workspace.approvals import Asker

        if workspace.process.is_read_only:
            message = "It needs the user's approval, but the state folder is locked or read-only."
            raise Refusal("store-unavailable", message)
        event = self.event
        asker = Asker(event.agent.name, event.call_id and f"{event.conversation} {event.call_id}")
        self.extend_deadline(workspace.catalog.settings.timeout_seconds)
        return asyncio.run(waiting.request_tool(workspace, session, call, asker)).decision

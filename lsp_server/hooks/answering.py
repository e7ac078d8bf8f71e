"""What to tell an agent about one event."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lsp_server.hooks import replies
from lsp_server.hooks.adapters import Adapter
from lsp_server.hooks.calls import call_of, own_tool
from lsp_server.hooks.payloads import Event
from lsp_server.hooks.replies import Reply
from lsp_server.policy.calls import Call, Decision
from lsp_server.store.database import Unavailable
from lsp_server.workspace import agents, decisions
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

_BRIEFING_BYTES = 8_000  # Claude Code and Codex both take about 10,000
_WAY_OUT = (
    f"To ask the user for another mode, call the switch_mode tool of the MCP server {agents.SERVER_NAME}."
)


class Answering(NamedTuple):
    adapter: Adapter
    event: Event
    payload: Mapping[str, Any]
    session: str
    wait_for_user: Callable[[float], None]  # is told how long that may take

    def reply(self, host: Host) -> Reply:
        adapter, event, payload = self.adapter, self.event, self.payload
        workspace, conversation = agents.arrive(
            host, event.conversation, event.folder, self.session, adapter.name
        )
        session = workspace.session(conversation.session)
        if event.kind != "tool":
            text = agents.briefing(workspace, session, _BRIEFING_BYTES)
            is_due = (
                agents.is_news(workspace, event.conversation, conversation, text) or event.kind == "start"
            )
            return replies.context(adapter.form, event.name, text if is_due else "")
        if tool := own_tool(event, payload):
            agents.announce_call(workspace, conversation, tool, dict(event.input))
            return replies.no_opinion(adapter.form)
        if host.database.found_damage:
            return replies.denial(adapter.form, " ".join(workspace.problems()))

        settings = workspace.catalog.settings
        servers = [
            *(name for mode in session.deciders for name in mode.mcp_servers or ()),
            *settings.read_only_mcp_servers,
        ]
        if (call := call_of(event, payload, adapter, workspace, servers)) is None:
            return replies.no_opinion(adapter.form)
        decision = decisions.check(workspace, session, call)
        if decision.mandatory and adapter.asks_reliably and settings.approvals == "agent":
            return replies.question(decision.reason)
        if decision.mandatory:
            decision = self.ask(workspace, session.name, call)
        elif decision.decision == "deny":
            decisions.log_denial(workspace, session.name, adapter.name, call, decision)
        if decision.decision == "deny":
            return replies.denial(adapter.form, f"{decision.reason} {_WAY_OUT}")
        return replies.no_opinion(adapter.form)

    def ask(self, workspace: Workspace, session: str, call: Call) -> Decision:
        from lsp_server.workspace import asking

        if workspace.database.is_copy:
            raise Unavailable("It needs the user's approval, but the state folder is locked or read-only.")
        call_id = self.event.call_id and f"{self.event.conversation} {self.event.call_id}"
        result = asking.request_tool(workspace, session, call, asking.Asker(self.adapter.name, call_id))
        if isinstance(result, Decision):
            return result
        self.wait_for_user(workspace.catalog.settings.timeout_seconds)
        return asking.tool_result(workspace, session, call, result, asking.wait(workspace, result))

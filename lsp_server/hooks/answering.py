"""What to tell an agent about one event."""

import json
import os
from collections.abc import Callable
from typing import NamedTuple

from lsp_server.agents.replies import Reply
from lsp_server.confine import wrapping
from lsp_server.conversations import mcp_callers, registration
from lsp_server.conversations.asker import Asker
from lsp_server.conversations.registration import Visit
from lsp_server.enforcement.authorize import authorize
from lsp_server.enforcement.request import in_full
from lsp_server.hooks.payloads import HookEvent
from lsp_server.hooks.servers import own_tool
from lsp_server.hooks.translate import call_of, input_of
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation, Session
from lsp_server.model.settings import Settings
from lsp_server.model.tools import SERVER_NAME
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Call, Decision
from lsp_server.policy.decide import holds_in_every_mode
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

_BRIEFING_BYTES = 8_000  # agents take about 10,000
_ON_OUR_SERVER = f"of the MCP server {SERVER_NAME}"


class Answering(NamedTuple):
    event: HookEvent
    hook: str  # the name that it was installed under
    session: str
    extend_deadline: Callable[[float], None]  # by so many seconds

    def reply(self, host: Host) -> Reply:
        event = self.event
        server = event.agent.shared_server
        if server and server.mark in os.environ.get("PATH", "") and self.session != DEFAULT_SESSION:
            why = f"The agent's shared server has the session of whichever terminal started it, {quoted(self.session)}"
            raise Refusal(
                "unknown-agent", f"{why}. The user must run `{server.stop_command}`, and start again."
            )
        visit = Visit(
            event.conversation, event.agent.name, self.session, event.folder, event.cwd, event.prompt
        )
        workspace, conversation = registration.register(host, visit)
        if event.moment == "tool":
            return self._decide(workspace, conversation)
        if event.moment == "after":
            session = workspace.session(conversation.session_in_force)
            return event.agent.replies.context(event.name, _on_leaving_plan(event, session))
        return self._brief(workspace, conversation)

    def _brief(self, workspace: Workspace, conversation: Conversation) -> Reply:
        """Tell the model of its mode: at the start, and again whenever there is something new to say."""
        from lsp_server.enforcement import instructions  # a tool call has no use for it

        event = self.event
        if event.name in event.agent.deaf_events.split():
            return None
        session = workspace.session(conversation.session_in_force)
        text = instructions.briefing(
            workspace, session, _BRIEFING_BYTES, is_planning=event.is_in_own_plan_mode
        )
        if not event.agent.wrapped_shells:
            text = f"{text}\n\n{wrapping.how_to_wrap(workspace, session)}".rstrip()
        if event.subagent and event.moment == "start":  # its parent has heard none of this
            return event.agent.replies.context(event.name, text)
        is_new = registration.note_briefing(workspace, conversation, text)
        if not (is_new or event.moment == "start"):
            text = ""
        return event.agent.replies.context(event.name, text)

    def _decide(self, workspace: Workspace, conversation: Conversation) -> Reply:
        event, agent = self.event, self.event.agent
        if tool := own_tool(event):
            mcp_callers.announce_call(workspace, conversation, tool, event.input)
            return agent.replies.no_opinion()
        if workspace.process.found_damage:
            return agent.replies.denial(" ".join(workspace.problems()))
        session = workspace.session(conversation.session_in_force)
        call = call_of(event, workspace, session)
        if call is None:
            reminder = _on_leaving_plan(event, session)
            return agent.replies.no_opinion_but(reminder) if reminder else agent.replies.no_opinion()
        authorization = authorize(call, self._asker(workspace, conversation, call))
        settings = authorization.request.state.settings
        decision, outcome, denial = authorization.wait(lambda: self.extend_deadline(settings.timeout_seconds))
        if decision.decision == "deny":
            # The user has just been asked about a call that has an outcome.
            return agent.replies.denial(_with_ways_out(settings, call, decision, None if outcome else denial))
        question = decision.reason if decision.mandatory else None
        if decision.confined and call.command and event.can_be_rewritten:  # or else it came wrapped
            line = wrapping.wrapped(
                workspace, session, call.command, denial, shows_steps=not agent.keeps_its_shell
            )
            return agent.replies.rewrite({**event.input, "command": line}, question)
        return agent.replies.question(question) if question else agent.replies.no_opinion()

    def _asker(self, workspace: Workspace, conversation: Conversation, call: Call) -> Asker:
        event, subagent = self.event, self.event.subagent
        return Asker(
            workspace,
            conversation.session_in_force,
            name=event.agent.name,
            tool_call_id=event.call_id and f"{event.conversation} {event.call_id}",
            conversation=event.conversation,
            input=input_of(event, call),
            hook=self.hook,
            began_in=subagent and registration.first_folder(workspace, conversation, subagent, event.cwd),
            own_asks="all" if event.would_ask_user else "ordinary",
        )


def _on_leaving_plan(event: HookEvent, session: Session) -> str:
    """Return what to tell an agent that leaves its own plan mode, if ours will still deny its edits."""
    if event.tool != event.agent.leaves_plan_by or all(mode.edits_freely for mode in session.deciders):
        return ""
    return (
        f"The user's mode {quoted(session.chosen)} still limits edits once your own plan mode has ended. "
        f"Before you carry the plan out, ask for another mode with the switch_mode tool {_ON_OUR_SERVER}."
    )


def _with_ways_out(settings: Settings, call: Call, decision: Decision, denial: int | None) -> str:
    sentences = [decision.reason]
    if denial is not None:
        arguments = f'id "{denial}"'
        if not settings.stores_text:
            arguments += f" and call {json.dumps(in_full(call), ensure_ascii=False)}"
        sentences.append(
            f"This is denial {denial}. To ask for this one call, call request_exception with {arguments}."
        )
    if not holds_in_every_mode(decision):
        sentences.append(f"To ask the user for another mode, call the switch_mode tool {_ON_OUR_SERVER}.")
    return " ".join(sentences)

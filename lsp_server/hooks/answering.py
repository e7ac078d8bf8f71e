"""What to tell an agent about one event."""

import json
import os
from collections.abc import Callable
from typing import NamedTuple

from lsp_server.agents.replies import Reply
from lsp_server.hooks.calls import call_of
from lsp_server.hooks.payloads import HookEvent
from lsp_server.hooks.servers import own_tool
from lsp_server.model.askers import Asker
from lsp_server.model.environment import DEFAULT_SESSION
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation, Session
from lsp_server.model.tools import GROUP_OF, SERVER_NAME
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Call, Decision
from lsp_server.policy.decide import holds_in_every_mode
from lsp_server.workspace import calls, conversations, wrapping
from lsp_server.workspace.conversations import Visit
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

_BRIEFING_BYTES = 8_000  # agents take about 10,000
_ON_OUR_SERVER = f"of the MCP server {SERVER_NAME}"
# An agent may word these anew when it repeats a read or an edit. To any other tool they may be arguments.
_COMMENT_KEYS = ("description", "explanation", "instruction", "justification")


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
        workspace, conversation = conversations.register(host, visit)
        if event.moment == "tool":
            return self._decide(workspace, conversation)
        if event.moment == "after":
            session = workspace.session(conversation.session_in_force)
            return event.agent.replies.context(event.name, _on_leaving_plan(event, session))
        return self._brief(workspace, conversation)

    def _brief(self, workspace: Workspace, conversation: Conversation) -> Reply:
        """Tell the model of its mode: at the start, and again whenever there is something new to say."""
        from lsp_server.workspace import instructions  # a tool call has no use for it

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
        is_new = conversations.note_briefing(workspace, conversation, text)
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
        session = workspace.session(conversation.session_in_force)
        call = call_of(event, workspace, session)
        if call is None:
            reminder = _on_leaving_plan(event, session)
            return agent.replies.no_opinion_but(reminder) if reminder else agent.replies.no_opinion()

        asker = _asker(event, call)._replace(hook=self.hook)
        if subagent := event.subagent:
            folder = conversations.first_folder(workspace, conversation, subagent, event.cwd)
            asker = asker._replace(began_in=folder)
        decision, denial = calls.rule_on(workspace, session, call, asker)
        if decision.decision == "deny":
            return agent.replies.denial(_with_ways_out(workspace, call, decision, denial))
        is_agents_to_ask = event.would_ask_user and workspace.catalog.settings.approvals == "agent"
        # Only our own approval can be remembered for a tool.
        if decision.mandatory and (decision.rule == "unknown-tool" or not is_agents_to_ask):
            decision = self._ask_user(workspace, session.name, call, asker)
            if decision.decision == "deny":
                return agent.replies.denial(_with_ways_out(workspace, call, decision, None))
        else:
            calls.log_outcome(workspace, session.name, call, decision, asker)
        question = decision.reason if decision.mandatory else None
        if decision.confined and call.command and event.can_be_rewritten:  # or else it came wrapped
            exception = calls.latest_denial(workspace, session, call, asker)
            line = wrapping.wrapped(
                workspace, session, call.command, exception, shows_steps=not agent.keeps_its_shell
            )
            return agent.replies.rewrite({**event.input, "command": line}, question)
        return agent.replies.question(question) if question else agent.replies.no_opinion()

    def _ask_user(self, workspace: Workspace, session: str, call: Call, asker: Asker) -> Decision:
        import asyncio  # slow to import, and few calls wait

        from lsp_server.workspace import waiting

        if workspace.process.is_read_only:
            message = "It needs the user's approval, but the state folder is locked or read-only."
            raise Refusal("store-unavailable", message)
        self.extend_deadline(workspace.catalog.settings.timeout_seconds)
        return asyncio.run(waiting.request_tool(workspace, session, call, asker)).decision


def _on_leaving_plan(event: HookEvent, session: Session) -> str:
    """Return what to tell an agent that leaves its own plan mode, if ours will still deny its edits."""
    if event.tool != event.agent.leaves_plan_by or all(mode.edits_freely for mode in session.deciders):
        return ""
    return (
        f"The user's mode {quoted(session.chosen)} still limits edits once your own plan mode has ended. "
        f"Before you carry the plan out, ask for another mode with the switch_mode tool {_ON_OUR_SERVER}."
    )


def _asker(event: HookEvent, call: Call) -> Asker:
    input = {}
    if call.command is None:  # a command says all that it does, but a path says nothing of an edit's text
        comments = _COMMENT_KEYS if GROUP_OF.get(call.tool) in ("read", "edit") else ()
        input = {event.tool: {key: value for key, value in event.input.items() if key not in comments}}
    call_id = event.call_id and f"{event.conversation} {event.call_id}"
    return Asker(event.agent.name, call_id, conversation=event.conversation, input=input)


def _with_ways_out(workspace: Workspace, call: Call, decision: Decision, denial: int | None) -> str:
    sentences = [decision.reason]
    if denial is not None:
        arguments = f'id "{denial}"'
        if not workspace.catalog.settings.stores_text:
            arguments += f" and call {json.dumps(calls.in_full(call), ensure_ascii=False)}"
        sentences.append(
            f"This is denial {denial}. To ask for this one call, call request_exception with {arguments}."
        )
    if not holds_in_every_mode(decision):
        sentences.append(f"To ask the user for another mode, call the switch_mode tool {_ON_OUR_SERVER}.")
    return " ".join(sentences)

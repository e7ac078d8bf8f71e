"""What to tell an agent about one event."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from lsp_server.agents.replies import Reply
from lsp_server.confine import wrapping
from lsp_server.confine.tickets import Ticket
from lsp_server.conversations import lifecycle, mcp_callers, registration, subagents
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement.authorize import authorize
from lsp_server.enforcement.request import Request, in_full
from lsp_server.hooks import briefing, callers, confining, delegation, results
from lsp_server.hooks.payloads import HookEvent, text
from lsp_server.hooks.servers import own_tool
from lsp_server.hooks.translate import call_of, input_of
from lsp_server.model.sessions import Conversation
from lsp_server.policy.calls import Call, Decision
from lsp_server.policy.decide import holds_in_every_mode
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace

if TYPE_CHECKING:
    from lsp_server.changes.recording import Recorder

_RECORDING_SECONDS, _HURRIED_RECORDING_SECONDS = 8, 0.8


class Answering(NamedTuple):
    event: HookEvent
    hook: str  # the name that it was installed under
    session: str
    extend_deadline: Callable[[float], None]  # by so many seconds

    def reply(self, host: Host) -> Reply:
        event, replies = self.event, self.event.agent.replies
        workspace, caller = callers.identify(host, event, self.session)
        if caller is None:
            return None
        caller = self._follow(workspace, caller)
        match event.moment:
            case "tool":
                return self._decide(workspace, caller)
            case "start":
                return replies.context(event.name, briefing.if_changed(event, workspace, caller))
            case "turn" | "after":
                tell = briefing.if_changed if event.moment == "turn" else briefing.after_tool
                text = tell(event, workspace, caller)
                return replies.context(event.name, briefing.with_news(text, event, workspace, caller))
        return None

    def _follow(self, workspace: Workspace, caller: Conversation) -> Conversation:
        """Note what the event tells of its caller's life. Return the caller, with its new status."""
        event = self.event
        match event.moment:
            case "start" if caller.status == "ended":
                return lifecycle.set_status(workspace, caller, "working" if caller.origin else "idle")
            case "turn":
                self._recorder(workspace, caller).end_turn()  # one that the user interrupts reports no end
                lifecycle.note_prompt(workspace, caller)
                return lifecycle.set_status(workspace, caller, "working")
            case "tool":
                if caller.status == "waiting" and self.hook == event.agent.name:
                    self._recorder(workspace, caller).note_going_on()
                is_asking = event.tool in event.agent.asking_tools.split()
                return lifecycle.set_status(workspace, caller, "waiting" if is_asking else "working")
            case "waiting":
                return lifecycle.set_status(workspace, caller, "waiting")
            case "after":
                key, (result, exit_code) = results.key_of(event), results.result_of(event)
                self._recorder(workspace, caller).close(key, result)
                lifecycle.note_result(workspace, caller, key, result, exit_code)
                if caller.status == "waiting":
                    return lifecycle.set_status(workspace, caller, "working")
            case "subagent-end" if not event.subagent:
                lifecycle.note_subagent_end(
                    workspace, caller, text(event.payload, "agent_type", "subagent_type")
                )
            case "stop" | "subagent-end" | "end":
                if self.hook == event.agent.name:  # through another's hook, results may never have come
                    lifecycle.note_unreported(workspace, caller)
                self._recorder(workspace, caller).end_turn()
                lifecycle.note_turn(workspace, caller)
                return lifecycle.set_status(workspace, caller, "idle" if event.moment == "stop" else "ended")
        return caller

    def _decide(self, workspace: Workspace, caller: Conversation) -> Reply:
        event, replies = self.event, self.event.agent.replies
        if tool := own_tool(event):
            mcp_callers.announce_call(workspace, caller, tool, event.input)
            return replies.no_opinion()
        if workspace.process.found_damage:
            return replies.denial(" ".join(workspace.problems()))
        session = subagents.session_of(workspace, caller)
        call = call_of(event, workspace, session)
        if call is None:
            return self._passing(briefing.on_leaving_plan(event, session), workspace, caller)
        authorization = authorize(call, self._asker(workspace, caller, call))
        request = authorization.request
        decision, outcome, denial = authorization.wait(
            lambda: self.extend_deadline(request.state.settings.timeout_seconds)
        )
        if decision.decision == "deny":
            # The user has just been asked about a call that has an outcome.
            reason = _with_ways_out(request, decision, None if outcome else denial)
            return replies.denial(briefing.with_denial(reason, event, workspace, caller))
        if request.asker.result_key and decision.rule != "read-only-command":
            self._recorder(workspace, caller).open(request, decision)
        reply = self._going_on(request, decision, denial, caller)
        is_planning = (
            event.payload.get("permission_mode") == "plan"
        )  # an "allow" would lift its own limits too
        spares_prompt = (
            request.state.settings.approvals == "mode" and event.agent.takes_allow and not is_planning
        )
        return replies.allowing(reply) if spares_prompt and decision.decision == "allow" else reply

    def _going_on(
        self, request: Request, decision: Decision, denial: int | None, caller: Conversation
    ) -> Reply:
        """Return the reply to a call that is not denied."""
        event, replies, call, workspace = (
            self.event,
            self.event.agent.replies,
            request.call,
            request.asker.workspace,
        )
        question = decision.reason if decision.mandatory else None
        if question:
            lifecycle.set_status(workspace, caller, "waiting")
        if decision.confined and call.command and event.can_be_rewritten:  # or else it came wrapped
            return confining.confined(
                event, workspace, _ticket(request, decision, denial), call.command, question
            )
        if call.command and confining.came_wrapped(event, call.command):  # its rules must see what it runs
            return replies.rewrite({**event.input, "command": call.command}, question)
        if event.our_tool == "new_task" and caller.id and (told := self._delegate(workspace, caller)):
            return replies.rewrite(delegation.with_briefing(event, told), question)
        return replies.question(question) if question else self._passing("", workspace, caller)

    def _passing(self, text: str, workspace: Workspace, caller: Conversation) -> Reply:
        """Leave a call to the agent. Its model is given `text` and any news, if it can hear them now."""
        event, replies = self.event, self.event.agent.replies
        if event.is_heard and (text := briefing.with_news(text, event, workspace, caller)):
            return replies.context(event.name, text)
        return replies.no_opinion()

    def _recorder(self, workspace: Workspace, caller: Conversation) -> "Recorder":
        from lsp_server.changes.recording import Recorder  # a read has no use for it

        self.extend_deadline(_RECORDING_SECONDS)
        seconds = _RECORDING_SECONDS if self.event.agent.can_wait else _HURRIED_RECORDING_SECONDS
        return Recorder(workspace, caller, seconds)

    def _delegate(self, workspace: Workspace, parent: Conversation) -> str | None:
        """Note that a subagent is being started. Return its briefing, if that goes into its task."""
        event, way = self.event, self.event.agent.subagents
        type, call = delegation.type_of(event), results.key_of(event)
        subagent = subagents.delegate(workspace, parent, type, call, is_awaited=way.is_awaited(event.input))
        if delegation.task_of(event) is None:
            return None
        if way.link == "unnamed":
            subagent = subagents.unnamed(workspace, parent)
        told = briefing.text_for(event, workspace, subagent)
        registration.note_briefing(workspace, subagent, told)
        return told

    def _asker(self, workspace: Workspace, caller: Conversation, call: Call) -> Asker:
        event = self.event
        return Asker(
            workspace,
            caller.session_in_force,
            name=event.agent.name,
            tool_call_id=event.call_id and f"{event.conversation} {event.call_id}",
            conversation=caller.id,
            input=input_of(event, call),
            hook=self.hook,
            result_key=results.key_of(event) if results.will_be_reported(event) else None,
            began_in=caller.began_in,
            own_asks="all" if event.would_ask_user else "ordinary",
            can_wait=event.agent.can_wait,
        )


def _ticket(request: Request, decision: Decision, denial: int | None) -> Ticket:
    is_recorded = request.state.settings.record_changes and not request.session.run
    return wrapping.ticket_for(request.asker.workspace, request.session)._replace(
        exception=denial,
        excepted=decision.excepted,
        call=request.asker.result_key if is_recorded and decision.rule != "read-only-command" else None,
        may_run_unconfined=decision.may_run_unconfined,
    )


def _with_ways_out(request: Request, decision: Decision, denial: int | None) -> str:
    sentences = [decision.reason]
    if denial is not None:
        arguments = f'id "{denial}"'
        if not request.state.settings.stores_text:
            arguments += f" and call {json.dumps(in_full(request.call), ensure_ascii=False)}"
        sentences.append(
            f"This is denial {denial}. To ask for this one call, call request_exception with {arguments}."
        )
    if request.session.subagent:
        sentences.append(subagents.SUBAGENT_ADVICE)
    elif not (holds_in_every_mode(decision) or decision.rule == "self-approval"):
        sentences.append(
            f"To ask the user for another mode, call the switch_mode tool {briefing.ON_OUR_SERVER}."
        )
    return " ".join(sentences)

"""The one way through for a real tool call: it is decided, put to the user if need be, and logged.

ruling = authorize(call, asker).wait()
"""

from typing import NamedTuple

from lsp_server.approvals import requests, waiting
from lsp_server.approvals.requests import TOLD_TO_THE_ASKER, Question, Ticket
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement import audit
from lsp_server.enforcement.checking import evaluate
from lsp_server.enforcement.lifting import with_grants
from lsp_server.enforcement.previews import preview_of
from lsp_server.enforcement.request import Request, in_full
from lsp_server.model.approvals import Outcome
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import capitalized
from lsp_server.policy.calls import Call, Decision, describe


class Ruling(NamedTuple):
    decision: Decision  # an ask only if the agent's own permissions are to answer it
    outcome: Outcome | None  # None if the user was not asked
    denial: int | None  # the id by which an exception can be made


class Authorization(NamedTuple):
    """A call that has been decided. If it has a ticket, it is before the user."""

    request: Request
    decision: Decision
    ticket: Ticket | None

    def wait(self, on_asked: waiting.OnAsked = None) -> Ruling:
        """Wait for any answer, and log the call."""
        workspace = self.request.asker.workspace
        return self._conclude(self.ticket and waiting.wait(workspace, self.ticket, on_asked))

    async def wait_async(self, on_asked: waiting.OnAsked = None) -> Ruling:
        workspace = self.request.asker.workspace
        return self._conclude(self.ticket and await waiting.wait_async(workspace, self.ticket, on_asked))

    def _conclude(self, outcome: Outcome | None) -> Ruling:
        request, decision = self.request, self.decision
        if self.ticket and outcome:
            request = Request(request.call, request.asker)  # minutes may have passed
            decision = _after_answer(request, decision, self.ticket, outcome)
        return Ruling(decision, outcome, audit.log(request, decision, self.ticket and self.ticket.approval))


def authorize(call: Call, asker: Asker) -> Authorization:
    request = Request(call, asker)
    decision = evaluate(request)
    if decision.rule == "unknown-tool" and not request.session.run:
        decision = _for_unknown_tool(request, decision)
    decision = with_grants(request, decision)
    if not _is_ours_to_ask(request, decision):
        return Authorization(request, decision, None)
    if asker.can_wait:
        return Authorization(request, decision, _ask(request, decision))
    reason = f"{decision.reason} This agent cannot wait for an approval, so get one first."
    return Authorization(request, decision._replace(decision="deny", reason=reason, mandatory=False), None)


def _for_unknown_tool(request: Request, denial: Decision) -> Decision:
    """Leave an unknown tool to the user, so that a new release of an agent does not leave them stuck."""
    if not request.is_remembered(denial):
        reason = f"{denial.reason} If it changes files or runs commands, the mode cannot limit that."
        return Decision("ask", "unknown-tool", reason, denial.mode, mandatory=True)
    # The limits that hold in every mode still do.
    without_mode = request.session._replace(deciders=(BUILTINS["yolo-mode"],))
    decision = evaluate(Request(request.call, request.asker, without_mode))
    if decision.decision == "deny" or decision.rule in ("protected", "asked", "other-workspace"):
        return decision._replace(mode=denial.mode)
    return denial.granted("granted", f"The user has allowed an agent to {describe(request.call)}.")


def _is_ours_to_ask(request: Request, decision: Decision) -> bool:
    own_asks = request.asker.own_asks
    if decision.decision != "ask" or own_asks == "none":
        return decision.decision == "ask"
    if own_asks == "all" and request.state.settings.approvals != "editor":
        return decision.rule == "unknown-tool"  # only our own approval can be remembered for a tool
    return decision.mandatory


def _ask(request: Request, decision: Decision) -> Ticket:
    call, asker = request.call, request.asker
    if request.state.process.is_read_only:
        message = "It needs the user's approval, but the state folder is locked or read-only."
        raise Refusal("store-unavailable", message)
    question = Question(
        kind="tool",
        title=f"{capitalized(describe(call))}?",
        reason=decision.reason,
        grants=(in_full(call, request.input_text if decision.rule == "unknown-tool" else ""),),
        subject=request.grant_key(decision),
        mode_digest=request.mode_digest,
        rule=decision.rule,
        preview=preview_of(request),
        visited=decision.visited,
        server=call.server if decision.rule == "needs-approval" else None,
    )
    with asker.workspace.changing() as state:
        return requests.ask(state, asker, question, requests.key_of(asker, request.digest))


def _after_answer(request: Request, asked: Decision, ticket: Ticket, outcome: Outcome) -> Decision:
    """Turn an outcome into a decision. A yes is checked again: by now a path may lead elsewhere."""
    if outcome == "approved":
        now, approval = evaluate(request), requests.find(request.asker.workspace, ticket.approval)
        if now.decision == "deny" and now.rule != "unknown-tool":
            return now
        if approval and approval.subject == request.grant_key(asked):
            allowed = asked.granted(asked.rule, f"The user has allowed an agent to {describe(request.call)}.")
            return allowed.confined_as(now)
        outcome = "superseded"
    reason = f"The agent may not {describe(request.call)}. {TOLD_TO_THE_ASKER[outcome]}"
    if asked.rule == "other-agent":
        reason += f" {asked.reason} Name only your own files."
    return Decision("deny", asked.rule, reason, asked.mode, visited=asked.visited)

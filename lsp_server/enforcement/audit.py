"""Logging a tool call, and storing what an exception for it would need."""

import json

from lsp_server import store
from lsp_server.enforcement.limit_places import limit_behind
from lsp_server.enforcement.previews import preview_of
from lsp_server.enforcement.request import Request, in_full
from lsp_server.model import limits, tools
from lsp_server.model.denials import Denial
from lsp_server.model.events import EventDetails, EventKind
from lsp_server.model.rules import Rule
from lsp_server.model.words import one_line
from lsp_server.policy.calls import Decision, describe
from lsp_server.policy.decide import is_final
from lsp_server.system import disk
from lsp_server.workspace import shared_answers

_PATHS_LOGGED = 50


def log(request: Request, decision: Decision, approval: str | None) -> int | None:
    """Log a call, unless it is a read or housekeeping that passed. Return the id for an exception, if any."""
    state = request.state
    group = tools.GROUP_OF.get(state.settings.tool_named(request.call.tool))
    if state.process.is_read_only or (group in ("read", "modes") and decision.rule == "granted"):
        return None
    rule = _liftable_rule(request, decision)
    denial = rule and _denial(request, rule)
    with state.database.writing():
        id = _add_event(request, decision)
        if request.asker.result_key and decision.decision != "deny":
            store.events.await_result(state.database, id, request.asker.result_key)
        if denial and not store.denials.get(state.database, id):
            store.denials.put(state.database, denial._replace(id=id, approval=approval))
    return id if denial else None


def _liftable_rule(request: Request, decision: Decision) -> Rule | None:
    """Return the rule that an exception for a call would lift."""
    if decision.decision == "deny":
        return None if is_final(decision) else decision.rule
    # The kernel may yet deny a confined command something. No exception lifts the system's policy.
    policies = (source for source in request.state.deny_sources if source.holder == "policy")
    if decision.confined and not any(source.deny.denies_files for source in policies):
        return "confinement"
    return None


def _add_event(request: Request, decision: Decision) -> int:
    """Return the event's id. A call that two of our hooks see is logged once."""
    state, asker = request.state, request.asker
    kind: EventKind = "denial" if decision.decision == "deny" else "call"
    this_call = disk.digest(ascii((asker.tool_call_id, request.call, kind)).encode())
    hook = asker.tool_call_id and asker.hook
    if hook and (logged := shared_answers.claim(state, this_call, hook)):
        return int(logged)
    id = state.log(request.session.name, kind, **_details(request, decision))
    if hook:
        shared_answers.share(state, this_call, str(id), hook)
    return id


def _details(request: Request, decision: Decision) -> EventDetails:
    call, asker = request.call, request.asker
    details = EventDetails(
        asker=asker.shown,
        agent=asker.conversation,
        tool=one_line(call.tool, 60),
        decision=decision.decision,
        rule=decision.rule,
        reason="",
        visited=decision.visited,
    )
    if limit := limit_behind(request.session, decision):
        details["limit"] = limit
    if request.state.settings.stores_text:
        details["paths"] = [path[: limits.SHOWN_CHARACTERS] for path in call.paths[:_PATHS_LOGGED]]
        details["command"] = call.command and call.command[: limits.SHOWN_CHARACTERS]
        details["server"] = call.server and one_line(call.server, 60)
        if decision.decision == "deny":
            details["reason"] = decision.reason
    return details


def _denial(request: Request, rule: Rule) -> Denial:
    """Return the record of a denial. Its id is not known yet."""
    shown = in_full(request.call)
    denial = Denial(
        id=0,
        workspace=request.state.root,
        session=request.session.name,
        conversation=request.asker.conversation,
        asker=request.asker.shown,
        key=request.exception_key,
        mode_digest=request.mode_digest,
        call_digest=disk.digest(shown.encode()),
        rule=rule,
        repeat_keys=tuple(request.repeat_keys(rule)),
    )
    if not request.state.settings.stores_text:
        return denial
    call = json.dumps(request.call._replace(texts=(), mentioned=(), search=None)._asdict())
    return denial._replace(
        summary=describe(request.call),
        shown=shown,
        call=call if len(call) <= limits.SHOWN_CHARACTERS else "",
        preview=preview_of(request),
    )

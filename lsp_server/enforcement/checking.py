"""Deciding a call, and changing nothing: the mode, then other workspaces and agents, then what the user has allowed."""

from functools import reduce

from lsp_server.catalog.catalog import Catalog
from lsp_server.conversations.asker import Asker
from lsp_server.enforcement.other_agents import OtherAgents
from lsp_server.enforcement.other_workspaces import Reach
from lsp_server.enforcement.request import Request
from lsp_server.model.builtins import ALWAYS_ASKS, BUILTINS, PROTECTED, with_ceiling
from lsp_server.model.grants import is_wider
from lsp_server.model.modes import Mode
from lsp_server.model.sessions import Session
from lsp_server.model.words import quoted
from lsp_server.policy.calls import Call, Context, Decision, describe
from lsp_server.policy.case import script_of
from lsp_server.policy.decide import decide_under, holds_in_every_mode, is_final
from lsp_server.policy.unattended import needs_no_approval
from lsp_server.workspace.workspace import Workspace

# Each is for a way of working, and not for a kind of work.
_NEVER_SUGGESTED = (ALWAYS_ASKS, "background", "debug", "yolo-mode")


def in_mode(workspace: Workspace, name: str, slug: str | None) -> Session:
    """Return the session or, if `slug` is given, a session as it would be in that mode."""
    if slug is None:
        return workspace.session(name)
    return Session("", with_ceiling(workspace.state().catalog.require(slug)))


def check(workspace: Workspace, session: Session, call: Call) -> Decision:
    """Decide a call that nobody is making."""
    return evaluate(Request(call, Asker(workspace, session.name), session))


def evaluate(request: Request) -> Decision:
    call, session, reach = request.call, request.session, Reach(request)
    context = request.context._replace(deny_sources=reach.deny_sources)
    decision = decide_under(session.deciders, call, context)
    if decision.decision == "deny":
        return _with_advice(decision, request, context)
    if objections := list(filter(None, (reach.objection(), OtherAgents(request).objection()))):
        return reduce(_with_objection, objections, decision)
    if decision.rule == "needs-approval" and session.run:
        prefixes = [*session.run.allow, *request.state.settings.runs.allow]
        if needs_no_approval(session.deciders, call, prefixes, context):
            return decision.granted("granted", f"A run may {describe(call)} unasked.")
    # The same command can put other content in a protected file each time.
    if decision.decision == "ask" and decision.rule != "protected" and request.is_remembered(decision):
        return decision.granted("granted", f"The user has allowed an agent to {describe(call)}.")
    return decision


def evaluate_without_limits(request: Request) -> Decision:
    """Decide a call as if neither its mode nor the user's `deny` lists were in the way."""
    free = Request(request.call, request.asker, request.session._replace(deciders=(BUILTINS["yolo-mode"],)))
    reach = Reach(free)
    kept = tuple(source for source in reach.deny_sources if source.holder == "policy")
    decision = decide_under(free.session.deciders, free.call, free.context._replace(deny_sources=kept))
    if decision.decision != "deny":
        objections = filter(None, (reach.objection(), OtherAgents(free).objection()))
        decision = reduce(_with_objection, objections, decision)
    return decision._replace(mode=request.session.mode.slug)


def _with_objection(decision: Decision, objection: Decision) -> Decision:
    if decision.mandatory and decision.rule != "needs-approval":
        visited = objection.visited or decision.visited
        return decision._replace(reason=f"{decision.reason} {objection.reason}", visited=visited)
    return objection.confined_as(decision)


def _with_advice(denial: Decision, request: Request, context: Context) -> Decision:
    source = denial.denied_by
    if source and any(source.deny in change.retained for change in request.state.file_changes):
        note = "That entry has left the file, and holds until the user runs `agent-modes accept`."
        return denial._replace(reason=f"{denial.reason} {note}")
    if is_final(denial) or holds_in_every_mode(denial) or request.session.subagent:
        return denial
    alternative = _alternative(request.state.catalog, request.session, request.call, context)
    notes = [denial.reason, _ceiling_note(request.session), alternative]
    return denial._replace(reason=" ".join(filter(None, notes)))


def _ceiling_note(session: Session) -> str | None:
    if session.fell_back_from:
        return f"The session's mode {quoted(session.fell_back_from)} is gone, and its limits still hold."
    if session.retained:
        return f"The earlier limits of {quoted(session.retained[0])} hold until the user lifts them."
    if not session.mode.trusted and session.mode.slug in PROTECTED:
        return "The built-in's limits hold until the user trusts the project's modes."
    return None


def _alternative(catalog: Catalog, session: Session, call: Call, context: Context) -> str:
    """Name the mode that a person would pick: the narrowest that was made for such a call, or else a general one."""
    fitted: tuple[Mode, ...] = ()
    general: list[Mode] = []
    for mode in catalog.first_few:
        if not mode.listed or mode.unavailable or mode.slug in (session.chosen, *_NEVER_SUGGESTED):
            continue
        is_fitted, deciders = _is_made_for(mode, call, context), with_ceiling(mode)
        if catalog.settings.forbids_switch(session.chosen, mode.slug) or not (is_fitted or mode.edits_freely):
            continue
        if fitted and (not is_fitted or is_wider(deciders, fitted)):
            continue
        decision = decide_under(deciders, call, context)
        if decision.rule == "regex-timeout":
            break
        if decision.decision == "deny":
            continue
        if not is_fitted:
            general.append(mode)
        elif not fitted or is_wider(fitted, deciders):
            fitted = deciders
    general.sort(key=lambda mode: (mode.slug != catalog.default_mode, mode.slug != "agent"))
    best = [*fitted, *general]
    return f"Mode {quoted(best[0].slug)} would allow it." if best else ""


def _is_made_for(mode: Mode, call: Call, context: Context) -> bool:
    """Whether a mode has a limit on calls of this kind, so that one which passes is what the mode is for."""
    if call.server:
        return mode.mcp_servers is not None
    if script := script_of(call, context):
        return mode.allowed_commands is not None or (
            mode.file_regex is not None and script.writes_evidently()
        )
    return mode.file_regex is not None and bool(call.paths)

"""Lifting a decision by what the user has granted: for a time, or once."""

from lsp_server.approvals import grants
from lsp_server.enforcement.checking import evaluate, evaluate_without_limits
from lsp_server.enforcement.request import Request
from lsp_server.policy.calls import Decision, describe
from lsp_server.policy.confinement.need import with_confinement
from lsp_server.policy.decide import is_final


def with_grants(request: Request, decision: Decision) -> Decision:
    for lift in (_for_a_time, _once):
        is_limited = decision.decision != "allow" or decision.confined
        if is_limited and not (is_final(decision) or request.state.process.is_read_only):
            decision = lift(request, decision)
    return decision


def _for_a_time(request: Request, decision: Decision) -> Decision:
    """The user has not seen this very call. So it still asks what it would in any mode, as for a protected file."""
    call, timed = request.call, grants.in_force(request.state, request.session.name, "timed")
    keys = request.repeat_keys(decision.rule) if timed else {}
    found = [grant for grant in timed if not keys.keys().isdisjoint(grant.keys)]
    if not found:
        return decision
    if (regardless := evaluate_without_limits(request)).decision != "allow":
        return _confined(request, regardless, decision) if regardless.decision == "ask" else decision
    granted = {key for grant in found for key in grant.keys}
    if others := tuple(path for key, path in keys.items() if key not in granted):
        rest = evaluate(Request(call._replace(paths=others), request.asker, request.session))
        if rest.decision != "allow":
            return rest
    lifted = decision.granted("exception", f"The user has allowed an agent to {describe(call)} for a time.")
    if any(grant.rule == "confinement" for grant in found):
        return lifted._replace(confined=False)
    return _confined(request, lifted, decision)


def _confined(request: Request, lifted: Decision, before: Decision) -> Decision:
    """Confine a command as its mode does, unless its writes are what was denied."""
    if before.decision != "deny" or before.rule == "file-restricted":
        return lifted.confined_as(before)
    return with_confinement(lifted, request.session.deciders, request.call, request.context)


def _once(request: Request, decision: Decision) -> Decision:
    grant = grants.use_once(request.state, request.exception_key, request.asker)
    if grant is None:
        return decision
    lifted = decision.granted("exception", f"The user has allowed an agent to {describe(request.call)} once.")
    if grant.rule == "confinement" and not grant.paths:
        return lifted._replace(confined=False)
    return lifted._replace(excepted=grant.paths)

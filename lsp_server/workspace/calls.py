"""A call that an agent is really making: it is decided, an exception may let it pass, and it is logged."""

from typing import NamedTuple

from lsp_server import store
from lsp_server.model import tools
from lsp_server.model.askers import Asker
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.denials import Denial
from lsp_server.model.events import EventDetails, EventKind
from lsp_server.model.rules import Rule
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line
from lsp_server.policy.calls import Call, Decision, describe
from lsp_server.policy.decide import is_final
from lsp_server.system import disk
from lsp_server.workspace import answers, decisions, timeouts
from lsp_server.workspace.limit_places import limit_behind
from lsp_server.workspace.previews import preview_of
from lsp_server.workspace.state import State
from lsp_server.workspace.workspace import Workspace

SHOWN_AT_MOST = 2_000  # characters of a reason or a command
_PATHS_LOGGED = 50


class Ruling(NamedTuple):
    decision: Decision
    denial: int | None = None  # its id, if the user can make an exception


def rule_on(workspace: Workspace, session: Session, call: Call, asker: Asker) -> Ruling:
    """Decide a call. A denial is logged, unless an exception lifts it, which uses that up."""
    decision = decisions.check(workspace, session, call, asker)
    if decision.rule == "unknown-tool" and not session.run:
        decision = _for_unknown_tool(workspace, session, call, decision)
    if workspace.process.is_read_only or (decision.decision == "allow" and not decision.confined):
        return Ruling(decision)
    if not is_final(decision) and (lifted := _exception(workspace, session, call, asker, decision)):
        return Ruling(lifted)
    if decision.decision != "deny":
        return Ruling(decision)
    with workspace.changing() as state:
        id = _log(state, session, call, decision, asker)
        if is_final(decision):
            return Ruling(decision)
        _keep(workspace, session, call, asker, id, decision.rule)
    return Ruling(decision, id)


def log_outcome(workspace: Workspace, name: str, call: Call, decision: Decision, asker: Asker) -> None:
    """Log how a call has fared that the mode did not deny. Reads and housekeeping are left out."""
    group = tools.GROUP_OF.get(workspace.catalog.settings.tool_named(call.tool))
    if workspace.process.is_read_only or (group in ("read", "modes") and decision.rule == "granted"):
        return
    with workspace.changing() as state:
        session = workspace.session(name)
        id = _log(state, session, call, decision, asker)
        if decision.decision == "deny" and not is_final(decision):  # the user may have missed the request
            _keep(workspace, session, call, asker, id, decision.rule)
        elif decision.confined and not _policy_closes_files(workspace):
            # The kernel may yet deny it something, and by then a sandbox may keep us from the store.
            _keep(workspace, session, call, asker, id, "confinement")


def latest_denial(workspace: Workspace, session: Session, call: Call, asker: Asker) -> int | None:
    """Return the id by which an exception can be asked for this call."""
    return store.denials.latest_id(workspace.database, _key(workspace, session, call, asker))


def in_full(call: Call, detail: str = "") -> str:
    """Spell out a call, since a title is cut short. If this is too, it says by how much."""
    parts = (call.tool, call.server, call.mcp_tool, call.target_mode, call.command, *call.paths, detail)
    text = " ".join(filter(None, parts)).replace("\n", " ⏎ ")
    shown, unseen = one_line(text, SHOWN_AT_MOST), len(text) - SHOWN_AT_MOST
    return f"{shown} ({unseen:,} more characters)" if unseen > 0 else shown


def _for_unknown_tool(workspace: Workspace, session: Session, call: Call, denied: Decision) -> Decision:
    """Leave an unknown tool to the user, so that a new release of an agent does not leave them stuck."""
    reason = f"{denied.reason} If it changes files or runs commands, the mode cannot limit that."
    key = decisions.grant_key(workspace, session, call, Asker(), denied)
    if key not in store.sessions.remembered(workspace.database, workspace.root, session.name):
        return Decision("ask", "unknown-tool", reason, denied.mode, mandatory=True)
    unlimited = decisions.check(workspace, session._replace(deciders=(BUILTINS["yolo-mode"],)), call)
    if unlimited.rule == "protected" or unlimited.decision == "deny":
        return unlimited._replace(mode=denied.mode)
    return Decision("allow", "granted", f"The user has allowed the tool {describe(call)}.", denied.mode)


def _log(state: State, session: Session, call: Call, decision: Decision, asker: Asker) -> int:
    """Log a call, and return its event's id. One that two of our hooks see is logged once."""
    details = _details(state, call, decision, asker)
    if limit := limit_behind(session, decision):
        details["limit"] = limit
    kind: EventKind = "denial" if decision.decision == "deny" else "call"
    if not (asker.hook and asker.tool_call_id):
        return state.log(session.name, kind, **details)
    this_call = disk.digest(ascii((asker.tool_call_id, call, kind)).encode())
    if logged := answers.claim(state, this_call, asker.hook):
        return int(logged)
    id = state.log(session.name, kind, **details)
    answers.share(state, this_call, f"{id}", asker.hook, after=state.process.clock())
    return id


def _keep(workspace: Workspace, session: Session, call: Call, asker: Asker, id: int, rule: Rule) -> None:
    """Store what an exception for a call would need."""
    if store.denials.get(workspace.database, id):
        return
    keeps_text = workspace.catalog.settings.stores_text
    denial = Denial(
        id=id,
        workspace=workspace.root,
        session=session.name,
        conversation=asker.conversation,
        asker=asker.shown,
        key=_key(workspace, session, call, asker),
        basis=timeouts.tool_basis(workspace.state(), session),
        witness=disk.digest(in_full(call).encode()),
        rule=rule,
        summary=describe(call) if keeps_text else "",
        shown=in_full(call) if keeps_text else "",
        preview=preview_of(workspace, session, call, asker.input) if keeps_text else None,
    )
    store.denials.put(workspace.database, denial)


def _policy_closes_files(workspace: Workspace) -> bool:
    """No exception lifts the system's policy, so under one that closes files no command is let out."""
    sources = workspace.state().deny_sources
    return any(source.holder == "policy" and source.deny.closes_files for source in sources)


def _exception(
    workspace: Workspace, session: Session, call: Call, asker: Asker, held: Decision
) -> Decision | None:
    """Use up an exception for a call, if there is one."""
    key = _key(workspace, session, call, asker)
    if not store.denials.excepted(workspace.database, key):
        return None
    with workspace.changing() as state:
        denial = _take_exception(state, key, asker)
    if denial is None:
        return None
    lifted = decisions.granted(held, "exception", f"The user has allowed {describe(call)} once.")
    return lifted._replace(confined=held.confined and denial.rule != "confinement")


def _take_exception(state: State, key: str, asker: Asker) -> Denial | None:
    this_call = f"{key} {asker.tool_call_id}"
    if asker.hook and (shared := answers.claim(state, this_call, asker.hook)):
        return store.denials.get(state.database, int(shared))
    for denial in store.denials.excepted(state.database, key):
        if denial.state == "allowed" and not timeouts.has_passed(
            state, denial.expires_at, denial.expires_at_uptime
        ):
            store.denials.put(state.database, denial._replace(state="used"))
            if asker.hook and asker.tool_call_id:
                answers.share(state, this_call, str(denial.id), asker.hook, after=state.process.clock())
            return denial
    return None


def _key(workspace: Workspace, session: Session, call: Call, asker: Asker) -> str:
    who = workspace.root, session.name, asker.conversation or asker.shown
    return disk.digest(ascii((who, decisions.call_key(workspace, session, call, asker))).encode())


def _details(state: State, call: Call, decision: Decision, asker: Asker) -> EventDetails:
    details = EventDetails(
        asker=asker.shown,
        agent=asker.conversation,
        tool=one_line(call.tool, 60),
        decision=decision.decision,
        rule=decision.rule,
        reason="",
        visited=decision.visited,
    )
    if state.settings.stores_text:
        details["paths"] = [path[:SHOWN_AT_MOST] for path in call.paths[:_PATHS_LOGGED]]
        details["command"] = call.command and call.command[:SHOWN_AT_MOST]
        details["server"] = call.server and one_line(call.server, 60)
        if decision.decision == "deny":
            details["reason"] = decision.reason
    return details

"""Deciding tool calls in a workspace."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import islice
from typing import NamedTuple

from lsp_server.model import tools
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.grants import restriction
from lsp_server.model.modes import Mode
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line, quoted
from lsp_server.policy import protected
from lsp_server.policy.calls import Call, Context, Decision, Verdict
from lsp_server.policy.decide import decide_ordinary, decide_under, describe, strictest
from lsp_server.policy.unattended import needs_no_approval
from lsp_server.store import sessions
from lsp_server.system import disk, uncommitted
from lsp_server.system.paths import locate, with_slashes
from lsp_server.workspace.catalog import Catalog
from lsp_server.workspace.timeouts import tool_basis
from lsp_server.workspace.workspace import Workspace

# Denials that no other mode would lift.
_EVERYWHERE = ("limit", "feature-off", "self-approval", "changes-mode")
_ALTERNATIVES_TRIED = 20


class AvailableTool(NamedTuple):
    name: str
    group: str
    decision: Verdict
    restriction: str | None


def in_mode(workspace: Workspace, name: str, slug: str | None) -> Session:
    """Return the session or, if `slug` is given, a session as it would be in that mode."""
    if slug is None:
        return workspace.session(name)
    return Session("", with_ceiling(workspace.catalog.require(slug)))


def check(workspace: Workspace, session: Session, call: Call) -> Decision:
    catalog, context = workspace.catalog, _context(workspace, session, call.folder)
    decision = decide_under(session.deciders, call, context)
    if decision.rule == "needs-approval" and session.run:
        prefixes = [*session.run.allow, *catalog.settings.runs.allow]
        if needs_no_approval(session.deciders, call, prefixes, context):
            return Decision("allow", "granted", f"A run may use {describe(call)} unasked.", decision.mode)
    if decision.decision == "ask":
        remembered = sessions.remembered(workspace.database, workspace.root, session.name)
        if remembered and call_key(workspace, session, call) in remembered:
            return Decision("allow", "granted", f"The user has allowed {describe(call)}.", decision.mode)
    if decision.decision == "deny" and decision.rule not in _EVERYWHERE:
        notes = [decision.reason, _ceiling_note(session), _alternative(catalog, session, call, context)]
        return decision._replace(reason=" ".join(filter(None, notes)))
    return decision


def log_denial(workspace: Workspace, session: str, asker: str, call: Call, decision: Decision) -> None:
    with workspace.changing() as state:
        reason = decision.reason if state.settings.stores_text else ""
        state.log(
            session, "denial", asker=asker, tool=one_line(call.tool, 60), rule=decision.rule, reason=reason
        )


def available_tools(workspace: Workspace, session: Session) -> list[AvailableTool]:
    context, found = _context(workspace, session), []
    for name, group in tools.GROUP_OF.items():
        decision = strictest([decide_ordinary(mode, name, context) for mode in session.deciders]).decision
        if decision != "deny":
            found.append(AvailableTool(name, group, decision, limits_on(session.deciders, group)))
    return found


def limits_on(deciders: Sequence[Mode], group: str) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, (restriction(mode, group) for mode in deciders)))) or None


def call_key(workspace: Workspace, session: Session, call: Call) -> str:
    """Return a digest that is the same for the same call, on the same files, under the same definitions."""
    located = [
        locate(os.path.join(_base(workspace, session), call.folder), path) or path for path in call.paths
    ]
    same = call._replace(tool=workspace.catalog.settings.tool_named(call.tool), paths=())
    return disk.digest(ascii((same, located, tool_basis(session))).encode())


def _base(workspace: Workspace, session: Session) -> str:
    """Return where paths start. A run works on its own copy of the workspace."""
    return session.run.folder if session.run else workspace.root


def _context(workspace: Workspace, session: Session, folder: str = "") -> Context:
    state, folders = workspace.state(), workspace.process.folders
    own = (folders.config, folders.state, folders.system, *state.sources.stamps)
    named = (os.path.join(workspace.root, name) for name in protected.NAMES)
    linked = tuple(with_slashes(os.path.realpath(path)) for path in named if os.path.islink(path))
    return Context(
        settings=state.catalog.settings,
        workspace=with_slashes(_base(workspace, session)),
        home=with_slashes(folders.home),
        own_paths=_with_targets(own, tuple(state.sources.stamps.values())) + linked,
        traces=with_slashes(folders.traces),
        locate=cache(partial(locate, os.path.join(_base(workspace, session), folder))),
        matches=workspace.process.matcher.matches,
        find_mode=state.catalog.get,
        uncommitted=cache(partial(uncommitted.among, state.sources.stamps)),
    )


@lru_cache(maxsize=16)
def _with_targets(paths: tuple[str, ...], stamps: tuple[str, ...]) -> tuple[str, ...]:
    """Add where each path leads. `stamps` change when a symlink is redirected, which renews the cache."""
    return tuple({with_slashes(form) for path in paths for form in (path, os.path.realpath(path))})


def _ceiling_note(session: Session) -> str | None:
    if session.fell_back_from:
        return f"The session's mode {quoted(session.fell_back_from)} is gone, and its limits still hold."
    if len(session.deciders) > 1:
        return "The built-in's limits hold until the user trusts the project's modes."
    return None


def _alternative(catalog: Catalog, session: Session, call: Call, context: Context) -> str:
    for mode in islice(_candidates(catalog), _ALTERNATIVES_TRIED):
        if mode.slug == session.chosen or catalog.settings.forbids_switch(session.chosen, mode.slug):
            continue
        decision = decide_under(with_ceiling(mode), call, context)
        if decision.decision != "deny":
            return f"Mode {quoted(mode.slug)} would allow it."
        if decision.rule == "regex-timeout":
            break
    return ""


def _candidates(catalog: Catalog) -> Iterator[Mode]:
    """Yield the modes to try. `agent` nearly always serves, so it comes first, which spares loading the rest."""
    if (agent := catalog.get("agent")) and not agent.unavailable:
        yield agent
    yield from catalog.listed

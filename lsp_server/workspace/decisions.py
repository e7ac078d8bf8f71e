"""Deciding tool calls in a workspace."""

import os
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

from lsp_server import agents
from lsp_server.model import tools
from lsp_server.model.askers import Asker
from lsp_server.model.builtins import PROTECTED, with_ceiling
from lsp_server.model.grants import is_wider, restriction
from lsp_server.model.modes import Mode
from lsp_server.model.rules import Rule, Verdict
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line, quoted
from lsp_server.policy import protected
from lsp_server.policy.calls import Call, Context, Decision, Disk, TooManyFiles, change_of, describe
from lsp_server.policy.case import Case
from lsp_server.policy.confinement import need
from lsp_server.policy.decide import (
    decide_ordinary,
    decide_under,
    holds_in_every_mode,
    is_final,
    parts_of,
    strictest,
)
from lsp_server.policy.footprint import changed_paths, footprint
from lsp_server.policy.unattended import needs_no_approval
from lsp_server.store import sessions
from lsp_server.system import checkouts, disk, repository, uncommitted, walking
from lsp_server.system.paths import is_temporary, locate, with_slashes
from lsp_server.workspace import deny_lists, visits
from lsp_server.workspace.bases import Bases
from lsp_server.workspace.catalog import Catalog
from lsp_server.workspace.timeouts import tool_basis
from lsp_server.workspace.visits import Visited
from lsp_server.workspace.workspace import Workspace

_ANYONE = Asker()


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


def check(workspace: Workspace, session: Session, call: Call, asker: Asker = _ANYONE) -> Decision:
    catalog, context = workspace.catalog, context_of(workspace, session, call.folder)
    cases = [Case.of(session.mode, part, context) for part in parts_of(call, context)]
    others = visits.reached_by(workspace, session, cases)
    context = context._replace(deny_sources=visits.deny_sources(workspace, others))
    decision = decide_under(session.deciders, call, context)
    if decision.decision == "deny":
        if is_final(decision) or holds_in_every_mode(decision):
            return decision
        notes = [decision.reason, _ceiling_note(session), _alternative(catalog, session, call, context)]
        return decision._replace(reason=" ".join(filter(None, notes)))
    remembered = sessions.remembered(workspace.database, workspace.root, session.name)
    for objection in _objections(workspace, session, cases, others, asker):
        if (
            objection.rule == "other-workspace"
            or grant_key(workspace, session, call, asker, objection) not in remembered
        ):
            return _with_objection(decision, objection)
    if decision.rule == "needs-approval" and session.run:
        prefixes = [*session.run.allow, *catalog.settings.runs.allow]
        if needs_no_approval(session.deciders, call, prefixes, context):
            return granted(decision, "granted", f"A run may use {describe(call)} unasked.")
    # The same command can put other content in a protected file each time.
    can_be_remembered = decision.decision == "ask" and decision.rule != "protected"
    if (
        can_be_remembered
        and remembered
        and grant_key(workspace, session, call, asker, decision) in remembered
    ):
        return granted(decision, "granted", f"The user has allowed {describe(call)}.")
    return decision


def _objections(
    workspace: Workspace, session: Session, cases: list[Case], others: list[Visited], asker: Asker
) -> Iterator[Decision]:
    """Yield each reason to ask that comes from where a call's files are."""
    home = checkouts.checkout_holding(asker.began_in or workspace.root)
    began_in_worktree = home is not None and not session.run and checkouts.common_folder(home) is not None
    if not (began_in_worktree or any(other.limits for other in others)):
        return
    ask = partial(Decision, "ask", mode=session.mode.slug, mandatory=True)
    try:
        changed = {os.path.normpath(path) for case in cases for path in changed_paths(case)}
    except TooManyFiles:
        changed = {os.path.normpath(path) for case in cases for path in footprint(case).named}
    for other in others:
        if other.limits and (denial := _denial_in(other, cases, changed)):
            reason = (
                f"This reaches {one_line(other.workspace.root, 300)}, which has a mode of its own. {denial}"
            )
            yield ask("other-workspace", reason, visited=other.workspace.root)
    if home and began_in_worktree:
        places = {
            *map(os.path.dirname, changed),
            *(path for case in cases for path in footprint(case).worked_in),
        }
        for top in sorted(
            filter(None, {checkouts.checkout_holding(os.path.normpath(each)) for each in places})
        ):
            if top != home and checkouts.repository_of(top) == checkouts.repository_of(home):
                reason = (
                    f"The agent began in the worktree {one_line(home)}, and this changes {one_line(top)}."
                )
                yield ask("other-checkout", reason, visited=top)


def _denial_in(other: Visited, cases: list[Case], changed: set[str]) -> str | None:
    """Return why another workspace's mode forbids what a call does there."""
    roots, root = other.workspace.roots(), other.workspace.root
    holder_of = cache(roots.holding)
    inside = [path for path in sorted(changed) if root in (path, holder_of(os.path.dirname(path)))]
    calls = [change_of(path, other.limits) for path in inside if not os.path.isdir(path)]
    if other.is_worked_in:
        start = cases[0].context.locate(".")
        calls += [case.call._replace(folder=start.real) for case in cases if start and case.script]
    context = cache(partial(context_of, other.workspace, other.session))
    for call in calls:
        decision = decide_under(other.limits, call, context(call.folder))
        if decision.decision == "deny":
            return decision.reason
    return None


def _with_objection(decision: Decision, objection: Decision) -> Decision:
    if decision.mandatory and decision.rule != "needs-approval":
        return decision._replace(reason=f"{decision.reason} {objection.reason}", visited=objection.visited)
    return objection._replace(confined=decision.confined)


def granted(asked: Decision, rule: Rule, reason: str) -> Decision:
    """Allow a call that needed approval. If it was to be confined, it still is."""
    return Decision("allow", rule, reason, asked.mode, confined=asked.confined, visited=asked.visited)


def grant_key(workspace: Workspace, session: Session, call: Call, asker: Asker, asked: Decision) -> str:
    """Return what is remembered when the user allows a call for the rest of the mode."""
    if asked.rule == "unknown-tool":
        return f"tool {call.tool}"
    if asked.rule == "other-checkout":
        return disk.digest(ascii((asker.conversation, asker.began_in, asked.visited)).encode())
    if call.mcp_tool and asked.rule == "needs-approval":  # the user is asked about the tool
        return call_key(workspace, session, call._replace(mentioned=()), _ANYONE)
    return call_key(workspace, session, call, asker)


def available_tools(workspace: Workspace, session: Session) -> list[AvailableTool]:
    context, found = context_of(workspace, session), []
    for name, group in tools.GROUP_OF.items():
        decision = strictest([decide_ordinary(mode, name, context) for mode in session.deciders]).decision
        if decision != "deny":
            found.append(AvailableTool(name, group, decision, limits_on(session.deciders, group)))
    return found


def named_servers(workspace: Workspace, session: Session) -> list[str]:
    """Return the MCP servers that the modes and the settings name."""
    shared = workspace.state().deny_sources
    denies = [*(source.deny for source in shared), *(mode.deny for mode in session.deciders)]
    denied = [pattern.removeprefix("!").partition("/")[0] for deny in denies for pattern in deny.mcp]
    allowed = [name for mode in session.deciders for name in mode.mcp_servers or ()]
    return [
        *allowed,
        *workspace.catalog.settings.read_only_mcp_servers,
        *(name for name in denied if "*" not in name),
    ]


def limits_on(deciders: Sequence[Mode], group: str) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, (restriction(mode, group) for mode in deciders)))) or None


def call_key(workspace: Workspace, session: Session, call: Call, asker: Asker) -> str:
    """Return a digest that is the same for the same call, on the same files, under the same definitions."""
    located = [
        locate(os.path.join(base_of(workspace, session), call.folder), path) or path for path in call.paths
    ]
    same = call._replace(tool=workspace.catalog.settings.tool_named(call.tool), paths=(), can_be_wrapped=True)
    return disk.digest(ascii((same, located, asker.detail, tool_basis(workspace.state(), session))).encode())


def base_of(workspace: Workspace, session: Session) -> str:
    """Return where paths start. A run works on its own copy of the workspace."""
    return session.run.folder if session.run else workspace.root


def context_of(workspace: Workspace, session: Session, folder: str = "") -> Context:
    state, folders = workspace.state(), workspace.process.folders
    own = (folders.config, folders.state, folders.system, *state.sources.stamps)
    bases = Bases(workspace.lineage, session, workspace.roots())
    kept = cache(lambda: state.kept_folders)
    start = os.path.join(base_of(workspace, session), folder)
    return Context(
        settings=state.catalog.settings,
        workspace=with_slashes(base_of(workspace, session)),
        home=with_slashes(folders.home),
        own_paths=_with_targets(own, tuple(state.sources.stamps.values())) + linked_settings(workspace),
        agents_paths=_agents_paths(folders.home),
        traces=with_slashes(folders.traces),
        locate=cache(partial(locate, start)),
        in_project=bases.in_project,
        root_holding=bases.root_holding,
        names_under=bases.names_under,
        is_temporary=lambda path: is_temporary(path, kept()),
        disk=Disk(
            kind_of=walking.kind_of,
            expand=cache(partial(walking.expand, start)),
            contents=walking.contents,
            entries=cache(walking.entries_of),
            lines=cache(walking.lines_of),
        ),
        deny_sources=state.deny_sources,
        regex_of=partial(deny_lists.regex_of, state.sources),
        matches=workspace.process.matcher.matches,
        find_mode=state.catalog.get,
        uncommitted=cache(partial(uncommitted.among, state.sources.stamps)),
        branches=cache(partial(repository.branches, start)),
        tracked=cache(repository.tracked),
        can_confine=can_confine,
    )


def linked_settings(workspace: Workspace) -> tuple[str, ...]:
    """Return where each protected file of the root leads, if it is a symlink."""
    named = (os.path.join(workspace.root, name) for name in protected.NAMES)
    return tuple(with_slashes(os.path.realpath(path)) for path in named if os.path.islink(path))


def confines(workspace: Workspace, session: Session) -> bool:
    """Whether a session's commands are to be confined."""
    shared = workspace.state().deny_sources
    return need.confines(session.deciders, workspace.catalog.settings, shared)


def can_confine() -> bool:
    from lsp_server.system import kernel  # slow to import, and most modes do not confine

    return kernel.can_confine()


@lru_cache(maxsize=16)
def _with_targets(paths: tuple[str, ...], stamps: tuple[str, ...]) -> tuple[str, ...]:
    """Add where each path leads. `stamps` change when a symlink is redirected, which renews the cache."""
    return tuple({with_slashes(form) for path in paths for form in (path, os.path.realpath(path))})


@lru_cache(maxsize=16)
def _agents_paths(home: str) -> tuple[str, ...]:
    paths = {os.path.abspath(os.path.expanduser(path)) for path in agents.user_paths(home, os.environ)}
    # Most are plain folders in the home folder, whose own path is real already.
    linked = [path for path in paths if os.path.dirname(path) != home or os.path.islink(path)]
    return tuple(map(with_slashes, paths | set(map(os.path.realpath, linked))))


def _ceiling_note(session: Session) -> str | None:
    if session.fell_back_from:
        return f"The session's mode {quoted(session.fell_back_from)} is gone, and its limits still hold."
    if session.retained:
        return f"The earlier limits of {quoted(session.retained[0])} hold until the user lifts them."
    if not session.mode.trusted and session.mode.slug in PROTECTED:
        return "The built-in's limits hold until the user trusts the project's modes."
    return None


def _alternative(catalog: Catalog, session: Session, call: Call, context: Context) -> str:
    """Name the narrowest mode that would allow a call."""
    narrowest: tuple[Mode, ...] = ()
    for mode in catalog.first_few:
        if not mode.listed or mode.unavailable or mode.slug == session.chosen:
            continue
        deciders = with_ceiling(mode)
        if catalog.settings.forbids_switch(session.chosen, mode.slug) or (
            narrowest and is_wider(deciders, narrowest)
        ):
            continue
        decision = decide_under(deciders, call, context)
        if decision.rule == "regex-timeout":
            break
        if decision.decision != "deny" and (not narrowest or is_wider(narrowest, deciders)):
            narrowest = deciders
    return f"Mode {quoted(narrowest[0].slug)} would allow it." if narrowest else ""

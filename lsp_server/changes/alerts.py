"""Warning of what a call has done: a change that its mode forbids, or the loss of work that was not its own.

Nothing is reverted unasked, since the change may be the user's.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server import store
from lsp_server.conversations import authors, news, subagents
from lsp_server.enforcement.context import context_of
from lsp_server.model.changes import ABSENT, Change, OpenCall
from lsp_server.model.events import Event, EventKind
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Conversation, Session
from lsp_server.model.words import abridged, quoted, series
from lsp_server.policy.calls import Context, change_of
from lsp_server.policy.confinement import scratch
from lsp_server.policy.decide import decide_under
from lsp_server.policy.tree import GENERATED
from lsp_server.system import working_tree
from lsp_server.system.blobs import Blobs
from lsp_server.system.notify import notify
from lsp_server.system.paths import below, is_within
from lsp_server.system.working_tree import Head
from lsp_server.workspace.workspace import Workspace

_FILES_NAMED = 5
_PATHS_LOGGED = 50
_ADVICE = "The user has been told, and will undo or keep it. Do not revert it yourself."
_STASH_ADVICE = "The user has been told. Pop that stash as soon as you can."


class Alert(NamedTuple):
    """A warning that the user has not answered."""

    event: Event
    changes: list[Change]

    @property
    def text(self) -> str:
        return self.event.details["text"]

    @property
    def files(self) -> str:
        return _names(self.changes)


def check_limits(workspace: Workspace, call: OpenCall) -> None:
    """Warn the user and the agent if a call has changed what it may not."""
    changes = [] if call.is_edit or call.is_excepted else _changes_of(workspace, call)
    if any(Head.parse(head).is_merging for head in call.scanned.values()):
        changes = [each for each in changes if each.is_sure]
    agent = store.conversations.get(workspace.database, call.agent) if changes else None
    if agent and (breaches := _breaches(workspace, agent, call, changes)):
        did = "changed" if all(each.is_sure for each in breaches) else "may have changed"
        what = f"{did} {_names(list(breaches))}. {next(iter(breaches.values()))}"
        _raise(workspace, agent, "breach", list(breaches), what, _ADVICE)


def check_losses(workspace: Workspace, call: OpenCall, *, has_stashed: bool) -> None:
    """Warn them if it has taken away uncommitted work that was not the agent's own."""
    lost = _losses(workspace, call, [each for each in _changes_of(workspace, call) if not each.is_breach])
    if lost and (agent := store.conversations.get(workspace.database, call.agent)):
        did = "stashed" if has_stashed else "discarded"
        if not all(each.is_sure for each in lost):
            did = f"may have {did}"
        what = f"{did} uncommitted work that was not the agent's own, in {_names(lost)}."
        _raise(workspace, agent, "discard", lost, what, _STASH_ADVICE if has_stashed else _ADVICE)


def unanswered(workspace: Workspace) -> list[Alert]:
    """Return the open warnings, the oldest first. One whose files are all as they were again has lapsed."""
    database, grouped = workspace.database, dict[int, list[Change]]()
    for change in store.changes.warned_of(database, store.workspaces.family(database, workspace.root)):
        grouped.setdefault(change.warning or 0, []).append(change)
    return [
        Alert(event, changes)
        for id, changes in grouped.items()
        if (event := store.events.get(database, id))
        and any(store.scans.version_of(database, each.top, each.path) != each.before for each in changes)
    ]


def find(workspace: Workspace, id: str | None) -> Alert:
    """Find an open warning by its event's id, or else the latest."""
    found = [alert for alert in unanswered(workspace) if id in (None, str(alert.event.id))]
    if not found:
        raise Refusal("nothing-to-undo", f"No warning {f'{quoted(id)} ' if id else ''}is open here.")
    return found[-1]


def keep(workspace: Workspace, id: str | None) -> str:
    """Answer a warning by keeping its changes. Return what to tell the user."""
    with workspace.changing() as state:
        alert = find(workspace, id)
        store.changes.keep(state.database, alert.event.id)
        text = f"The user has kept the changes to {alert.files}."
        state.log(alert.event.session, "undo", agent=alert.event.details["agent"], text=text)
    return f"Kept the changes to {alert.files}, of warning {alert.event.id}."


def _changes_of(workspace: Workspace, call: OpenCall) -> list[Change]:
    editors, changes = workspace.process.editors, store.changes.of_call(workspace.database, call)
    return [each for each in changes if not editors.was_saved_since(_file(each), call.at)]


def _breaches(
    workspace: Workspace, agent: Conversation, call: OpenCall, changes: Sequence[Change]
) -> dict[Change, str]:
    """Return the changes that the agent's edit tools would not have been let make, each with the reason."""
    session = subagents.session_of(workspace, agent)
    context = context_of(workspace.state(), session)
    found = {}
    for change in changes:
        if _is_scratch(change, session, context):
            continue
        inside = below(_file(change), context.workspace)
        path = inside if inside and not inside.startswith("~") else _file(change)
        decision = decide_under(session.deciders, change_of(path, session.deciders), context)
        is_unasked = decision.rule == "asked" and change.path not in call.named.get(change.top, ())
        if decision.decision == "deny" or is_unasked:
            found[change] = decision.reason
        elif decision.rule == "protected":
            found[change] = f"{quoted(path)} sets what agents may do."
    return found


def _is_scratch(change: Change, session: Session, context: Context) -> bool:
    if change.before == ABSENT and not GENERATED.isdisjoint(change.path.split("/")[:-1]):
        return True
    granted = scratch.granted(session.deciders, context.workspace, context.home)
    return any(is_within(_file(change), folder) for folder in granted)


def _losses(workspace: Workspace, call: OpenCall, changes: Sequence[Change]) -> list[Change]:
    """Return the changes that have removed or reset what neither a commit holds, nor the agent itself wrote."""
    moved = {each.after.digest for each in changes if each.before == ABSENT}
    suspects = [each for each in changes if each.before != ABSENT and each.before.digest not in moved]
    if not call.scanned:  # a plain edit is worth no question to Git
        suspects = [each for each in suspects if each.after == ABSENT]
    tops = dict.fromkeys(each.top for each in suspects)
    return [
        each for top in tops for each in _losses_in(workspace, call, [c for c in suspects if c.top == top])
    ]


def _losses_in(workspace: Workspace, call: OpenCall, changes: Sequence[Change]) -> list[Change]:
    top, blobs = changes[0].top, Blobs(workspace.process.folders.blobs)
    commit, is_merging = Head.parse(call.scanned[top]) if top in call.scanned else Head.of(top)
    if is_merging:  # most of what is uncommitted then is Git's
        return []
    committed, named = (
        working_tree.committed(top, commit, {each.path for each in changes}),
        set(call.named.get(top, ())),
    )
    lost = []
    for change in changes:
        version = committed.get(change.path, ABSENT)
        is_reset = change.after == ABSENT or blobs.is_checkout_of(change.after, version)
        is_taken = is_reset or (call.discards and change.path in named)
        if is_taken and not authors.replaces_only_own_work(workspace.process, change, version):
            lost.append(change)
    if lost and not call.discards:  # agents often remove logs and build output
        ignored = working_tree.ignored_among(top, [each.path for each in lost])
        return [each for each in lost if each.path not in ignored]
    return lost


def _raise(
    workspace: Workspace, agent: Conversation, kind: EventKind, changes: list[Change], what: str, advice: str
) -> None:
    paths = list(dict.fromkeys(map(_file, changes)))[:_PATHS_LOGGED]
    with workspace.changing() as state:
        text = f"{agent.label} {what}"
        id = state.log(
            agent.session_in_force, kind, asker=agent.agent, agent=agent.id, paths=paths, text=text
        )
        store.changes.warn_of(state.database, changes, id, is_breach=kind == "breach")
        news.tell(workspace, agent.id or "", f"Your call {what} {advice}")
    notify(state.settings.notify_command, text, workspace=state.root, agent=agent.agent, id=str(id))


def _names(changes: Sequence[Change]) -> str:
    return series(abridged(list(dict.fromkeys(quoted(each.path) for each in changes)), _FILES_NAMED))


def _file(change: Change) -> str:
    return os.path.join(change.top, change.path)

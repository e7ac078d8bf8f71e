"""Allowing a denied call for good, by the smallest change to its mode or to the settings."""

import json
import os
import re
from typing import NamedTuple

from lsp_server.approvals import exceptions, grants
from lsp_server.conversations import own_modes
from lsp_server.enforcement.context import context_of, tries_commands
from lsp_server.mode_files import additions, editing, rewriting
from lsp_server.model import builtins, tools
from lsp_server.model.denials import Addition, Denial, Grant
from lsp_server.model.modes import PROJECT_FILES, Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line, quoted, series
from lsp_server.policy.calls import Call, Context, describe
from lsp_server.policy.case import script_of
from lsp_server.policy.decide import decide_under
from lsp_server.system import disk, saving
from lsp_server.system.saving import FileChange
from lsp_server.workspace import trust
from lsp_server.workspace.process import Process
from lsp_server.workspace.workspace import Workspace

_SERVERS_SETTING = "read_only_mcp_servers"
_LIMITS = ("not-in-mode", "file-restricted", "command-restricted", "server-restricted")


class Proposal(NamedTuple):
    denial: Denial
    addition: Addition
    change: FileChange
    action: str  # what it lets an agent do, in words
    effect: str  # all that the user should know of it

    @property
    def basis(self) -> str:
        """A digest, to tell whether this is still what the user was shown."""
        return disk.digest(self.change.diff().encode(errors="replace"))


def propose(workspace: Workspace, denial: Denial) -> Proposal:
    home = workspace.open_root(denial.workspace)
    state = home.state()
    exceptions.require_current(state, denial)
    if not denial.call:
        raise _impossible("its text is long, or is not stored")
    fields = json.loads(denial.call)
    call = Call(**fields)._replace(paths=tuple(fields["paths"]), texts=(), mentioned=())
    session = state.narrowed_for(denial.conversation, home.session(denial.session))
    if denial.rule == "needs-approval" and call.server:
        return _in_settings(home, denial, call.server)
    if denial.rule not in _LIMITS:
        raise _impossible(f"no list of the mode lifts the rule {denial.rule}")
    return _in_mode(home, denial, call, session)


def make(workspace: Workspace, proposal: Proposal) -> Grant:
    """Write a proposal. The caller holds the saving lock."""
    home = workspace.open_root(proposal.denial.workspace)
    project = _project_of(home, proposal.addition)
    _write_keeping_trust(project, proposal.addition, proposal.change, home.process)
    grant = grants.for_denial(proposal.denial, "always", proposal.addition)
    with home.changing() as state:
        return grants.give(
            state, grant._replace(workspace=project.root if project else "", summary=proposal.action)
        )


def revoke(workspace: Workspace, grant: Grant) -> None:
    """End a grant of any kind. The caller holds the saving lock."""
    if grant.addition:
        _take_out(workspace.open_root(grant.workspace or workspace.root), grant, grant.addition)
    grants.revoke(workspace, grant)


def _take_out(home: Workspace, grant: Grant, addition: Addition) -> None:
    if grant.workspace:  # the project may have been renamed
        addition = addition._replace(file=os.path.join(grant.workspace, os.path.basename(addition.file)))
    text = saving.read_text(addition.file)
    change = editing.planned(addition.file, text, lambda text: additions.remove(addition, text))
    if change.after == editing.emptied(addition.file):
        change = change._replace(after=None)
    _write_keeping_trust(home if grant.workspace else None, addition, change, home.process)
    mode = home.state().catalog.get(addition.mode or "")
    if mode and mode.source == "builtin":  # or else its sessions would keep what the copy allowed
        own_modes.pick_again(home, mode.slug)


def _project_of(workspace: Workspace, addition: Addition) -> Workspace | None:
    folder = os.path.dirname(addition.file)
    is_projects = os.path.basename(addition.file) in PROJECT_FILES and workspace.descends_from(folder)
    return workspace.open_root(folder) if is_projects else None


def _write_keeping_trust(
    project: Workspace | None, addition: Addition, change: FileChange, process: Process
) -> None:
    """Change a file. The user has seen that change, so a mode that was trusted stays so."""
    if process.editors.unsaved_among([addition.file]):
        raise Refusal("file-changed", f"{addition.file} has unsaved changes in an editor. Save it first.")
    before = project.state().catalog.get(addition.mode or "") if project else None
    if change.after != change.before:
        change.write()
    if project and before and before.trusted:
        trust.set_trust(project, trusted=True, only=before.slug)


def _in_settings(workspace: Workspace, denial: Denial, server: str) -> Proposal:
    if server in workspace.state().settings.read_only_mcp_servers:
        raise _impossible("only auto-run would spare this question")
    addition = Addition(workspace.process.folders.settings_files[0], None, _SERVERS_SETTING, (server,))
    effect = (
        f"In every mode, the MCP server {quoted(server)} counts as one that changes no files. "
        "An agent's own permissions then decide on its tools."
    )
    return Proposal(denial, addition, _change_for(addition), f"use the MCP server {quoted(server)}", effect)


def _in_mode(workspace: Workspace, denial: Denial, call: Call, session: Session) -> Proposal:
    mode, context = session.mode, context_of(workspace.state(), session, call.folder)
    if mode.stale or session.fell_back_from:
        raise _impossible("its mode is broken or gone")
    key, values, what = _entries(call, mode, context)
    project = workspace.open_root(session.picked_in or workspace.root)
    catalog = project.state().catalog
    if mode.slug == catalog.project_default != catalog.default_mode:
        raise _impossible("its mode is a default that waits for your trust")
    file = mode.path or project.file_for(
        "global" if project.root == project.process.folders.home else "project"
    )
    addition = Addition(file, mode.slug, key, values, adds_group=mode.group(additions.GROUP_OF[key]) is None)
    addition = addition._replace(inherited=additions.inherited_for(key, mode, saving.read_text(file)))
    change = _change_for(addition)
    entry = additions.entry_of(addition, change.after or "") or {}
    # The mode as it is can stand in for its parent.
    changed = rewriting.validated(entry, lambda slug: mode)._replace(
        source="project", path=file, trusted=mode.trusted
    )
    deciders = (changed, *session.deciders[1:])
    if (decision := decide_under(deciders, call, context)).decision == "deny":
        raise _impossible(f"it would still be denied. {decision.reason.rstrip('.')}")
    where = "" if _project_of(workspace, addition) else ", in every project"
    effect = f"Every agent in {mode.title} may {what}{where}."
    if children := catalog.children(mode.slug):
        effect += f" That also reaches what extends it: {series(quoted(each.slug) for each in children)}."
    if mode.path is None:
        effect += f" The built-in mode is copied to {one_line(file, 500)} for that."
    if tries_commands(workspace.state(), session) and builtins.tries_commands(mode):
        effect += " That copy does not try other commands."
    return Proposal(denial, addition, change, what, effect)


def _entries(call: Call, mode: Mode, context: Context) -> tuple[str, tuple[str, ...], str]:
    """Return the key of the limit that rules a call out, what to add to it, and what that lets an agent do."""
    if call.server:
        return "allowedMcpServers", (call.server,), f"use the MCP server {quoted(call.server)}"
    script, has_open_shell = script_of(call, context), mode.group("command") and mode.allowed_commands is None
    if script and not has_open_shell and (entries := script.under(mode).missing_entries()):
        return "allowedCommands", entries, f"run what starts with {series(map(quoted, entries), 'or')}"
    if tools.GROUP_OF.get(context.settings.tool_named(call.tool)) == "edit" and not mode.edits_freely:
        names = filter(None, (context.in_project(context.real_path(path), mode) for path in call.paths))
        missing = [name for name in names if not (mode.file_regex and context.matches(mode.file_regex, name))]
        if missing:
            patterns = tuple("^" + re.sub(r"[\\^$.*+?()[\]{}|]", r"\\\g<0>", name) + "$" for name in missing)
            return "fileRegex", patterns, f"edit {series(map(quoted, missing))}"
    raise _impossible(f"no entry of a list would let an agent {describe(call)}")


def _change_for(addition: Addition) -> FileChange:
    text = saving.read_text(addition.file)
    return editing.planned(addition.file, text, lambda text: additions.add(addition, text))


def _impossible(why: str) -> Refusal:
    return Refusal(
        "unknown-denial", f"That call cannot be allowed for good: {why}. Allow it once, or for a time."
    )

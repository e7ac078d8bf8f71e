"""Finding out, from the disk, what a confined command may touch."""

import os
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress

from lsp_server.conversations.asker import Asker
from lsp_server.enforcement import instructions
from lsp_server.enforcement.other_workspaces import Reach
from lsp_server.enforcement.request import Request
from lsp_server.model import limits
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.model.words import one_line
from lsp_server.policy import shell
from lsp_server.policy.calls import Call, Context, MatchTimeout, TooManyFiles
from lsp_server.policy.confinement import scratch
from lsp_server.policy.confinement.allowance import Allowance, Survey, allowance
from lsp_server.policy.confinement.barriers import Barriers
from lsp_server.policy.decide import decide_under
from lsp_server.policy.tree import Entries
from lsp_server.system import checkouts, listing, walking
from lsp_server.system.paths import is_within, temporary_folders
from lsp_server.workspace.workspace import Workspace


def allowance_for(workspace: Workspace, session: Session, command: Sequence[str]) -> Allowance:
    """Return the allowance of a command that starts in the current folder. Missing scratch folders are made."""
    call = Call("execute_command", command=shlex.join(command), folder=os.getcwd())
    request = Request(call, Asker(workspace, session.name), session)
    # A program may go through the whole project, and so through those that are nested in it.
    reach = Reach(request, searched=[request.context.workspace])
    context = request.context._replace(deny_sources=reach.deny_sources)
    surveyor = _Surveyor(workspace, session, context)
    try:
        survey = surveyor.survey()
        writable, unreadable = allowance(session.deciders, survey, context, workspace.process.matcher.select)
    except TooManyFiles:
        message = f"A command can be confined only in a project of at most {limits.CONFINED_ENTRIES:,} files."
        raise Refusal("limit", message) from None
    except MatchTimeout:
        raise Refusal(
            "limit", "A pattern of the mode took too long to test against the project's files."
        ) from None
    writable += scratch.DEVICES
    if unreadable:  # these may hold copies of the same files
        unreadable |= {workspace.process.folders.blobs, workspace.process.folders.undoing}
    if instructions.trace_file(workspace, session):
        writable.append(context.traces)
    if _may_record(session, command, context):
        writable += filter(None, map(_repository_of, survey.roots))
    return Allowance(writable, unreadable)


class _Surveyor:
    def __init__(self, workspace: Workspace, session: Session, context: Context) -> None:
        self.state, self.modes, self.context = workspace.state(), session.deciders, context
        self.barriers = Barriers(self.modes, context)
        self.tree: dict[str, Entries] = {}
        here = context.root_holding(os.getcwd()) or context.workspace
        self.projects = sorted({context.workspace, here, *(root.path for root in workspace.lineage)})
        self.roots = [root for root in self.projects if context.in_project(f"{root}/_", session.mode)]

    def survey(self) -> Survey:
        for source in self.barriers.sources:
            if source.deny.is_unreadable:
                raise Refusal("file-broken", f"What {one_line(source.file, 300)} denies cannot be read.")
        holders = {
            source.root for source in self.barriers.sources if source.root and os.path.isdir(source.root)
        }
        for root in (
            {*self.projects, *self.state.checkouts, *holders} if self.barriers.sources else self.roots
        ):
            walking.add_tree(self.tree, root)
        for folder, depth in self.barriers.searches():
            walking.add_tree(self.tree, folder, depth)
        folders = [*self._scratch_in_projects(), *self._caches(), *self._temporary()]
        return Survey(self.tree, self.roots, folders)

    def _scratch_in_projects(self) -> list[str]:
        wanted: set[str] = set()
        for root in self.roots:
            wanted |= listing.ignored_whole(root, scratch.in_project(root, self.tree))
            wanted |= scratch.granted(self.modes, root, self.context.home)
        # A link could have been left there by an earlier command.
        folders = [folder for folder in wanted if os.path.realpath(folder) == folder]
        self._make(folders)
        for folder in folders:
            walking.add_tree(self.tree, folder)
        return folders

    def _caches(self) -> list[str]:
        needed = {path for root in self.roots for path in scratch.made_at_home(root, self.tree)}
        self._make(map(_cache_at, needed))
        return [_cache_at(path) for path in scratch.at_home() | needed]

    def _temporary(self) -> list[str]:
        """Return the temporary folders that hold nobody's work."""
        kept = self.state.kept_folders
        return [
            folder
            for folder in temporary_folders()
            if not any(is_within(each, folder) or is_within(folder, each) for each in kept)
        ]

    def _make(self, folders: Iterable[str]) -> None:
        for folder in folders:
            if not (os.path.lexists(folder) or self.barriers.bars(folder)):
                with suppress(OSError):  # as in an agent's own sandbox
                    os.makedirs(folder)


def _cache_at(path: str) -> str:
    """Return where a path that starts with `~/` really is. A variable may have moved it."""
    for folder, variable in (("~/.cache/", "XDG_CACHE_HOME"), ("~/.cargo/", "CARGO_HOME")):
        if path.startswith(folder) and (moved := os.environ.get(variable)):
            path = os.path.join(moved, path.removeprefix(folder))
    return os.path.realpath(os.path.expanduser(path))


def _may_record(session: Session, command: Sequence[str], context: Context) -> bool:
    """Whether a command has Git record something, and the mode allows that."""
    steps = shell.recording_steps(shell.analyse(shlex.join(command)))
    lines = [shlex.join(word.text for word in step.command.words) for step in steps]
    calls = [Call("execute_command", command=line) for line in lines]
    return bool(calls) and all(
        decide_under(session.deciders, call, context).decision != "deny" for call in calls
    )


def _repository_of(root: str) -> str | None:
    checkout = checkouts.checkout_holding(root)
    if checkout is None:
        return None
    own = os.path.join(checkout, ".git")
    return own if os.path.isdir(own) else checkouts.common_folder(checkout)

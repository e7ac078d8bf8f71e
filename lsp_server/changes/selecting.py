"""Which changes an undo takes back."""

from collections.abc import Sequence
from typing import NamedTuple

from lsp_server import store
from lsp_server.changes import alerts, listing, reverting
from lsp_server.changes.listing import ChangedFile
from lsp_server.model import limits
from lsp_server.model.changes import Change
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import abridged, quoted, series
from lsp_server.system.blobs import Blobs
from lsp_server.system.paths import is_within
from lsp_server.workspace.workspace import Workspace

_FILES_NAMED = 10


class Wanted(NamedTuple):
    """An agent's latest turn, unless more is said."""

    agent: str | None = None
    paths: Sequence[str] = ()  # of files or folders: absolute, or from the root of their checkout
    turn: int | None = None
    is_all: bool = False
    warning: str | None = None
    is_redo: bool = False


class Selection(NamedTuple):
    files: list[ChangedFile]
    unsure: Sequence[ChangedFile] = ()  # left out, since their paths were not named
    unkept: Sequence[ChangedFile] = ()  # left out, since a version of them was not kept

    def about_left(self) -> list[str]:
        """Return a sentence for each kind of file that is left out."""
        sentences = []
        if self.unsure:
            sentences.append(
                f"Someone else may have changed {named(self.unsure)}, so name a path to undo it, or another --turn."
            )
        if self.unkept:
            limit = f"{limits.RECORDED_FILE_BYTES // limits.MIB} MiB"
            sentences.append(f"No copy was kept of {named(self.unkept)}, as with any file over {limit}.")
        return sentences


def select(workspace: Workspace, wanted: Wanted) -> Selection:
    if wanted.is_redo:
        return Selection(listing.by_file(_latest_undo(workspace, wanted.agent)))
    files, unsure = listing.by_file(_changes(workspace, wanted)), []
    if not (wanted.paths or wanted.warning):  # which name their files
        unsure = listing.differing(file for file in files if not file.is_sure)
        files = [file for file in files if file.is_sure]
    blobs = Blobs(workspace.process.folders.blobs)
    unkept = [file for file in files if not reverting.is_kept(blobs, file.steps)]
    selection = Selection([file for file in files if file not in unkept], unsure, unkept)
    if not listing.differing(selection.files) or (unkept and wanted.paths):
        reasons = selection.about_left() or [
            "There is no such change in effect. `agent-modes changes` lists them."
        ]
        raise Refusal("nothing-to-undo", " ".join(["Nothing was undone.", *reasons]))
    return selection


def can_redo(workspace: Workspace) -> bool:
    """Whether there has been an undo within the last hour."""
    steps = store.changes.made_by_undos(workspace.database, listing.roots_of(workspace))
    return bool(steps) and workspace.process.clock() - steps[-1].at < 3600


def one_file(workspace: Workspace, agent: str, path: str, turn: int | None) -> ChangedFile:
    changes = _changes(workspace, Wanted(agent, [path], turn))
    return listing.by_file(changes)[0]


def named(files: Sequence[ChangedFile]) -> str:
    return series(abridged([quoted(file.path) for file in files], _FILES_NAMED))


def _changes(workspace: Workspace, wanted: Wanted) -> list[Change]:
    if wanted.warning:
        return alerts.find(workspace, wanted.warning).changes
    if wanted.agent is None:
        raise Refusal(
            "unknown-agent", "Name the agent whose changes to undo. `agent-modes changes` lists them."
        )
    changes = listing.in_effect(workspace, listing.find_agent(workspace, wanted.agent))
    turn = wanted.turn
    if turn is None and not (wanted.is_all or wanted.paths):
        turn = max((file.last.turn for file in listing.differing(listing.by_turn(changes))), default=None)
    if turn is not None:
        changes = [each for each in changes if each.turn == turn]
    return _under_paths(changes, wanted.paths) if wanted.paths else changes


def _under_paths(changes: Sequence[Change], paths: Sequence[str]) -> list[Change]:
    """Return the changes to some files or folders. Each of those must have one."""
    files, found = listing.by_file(changes), set[Change]()
    for path in paths:
        inside = [file for file in files if is_within(file.file, path) or is_within(file.path, path)]
        if not inside:
            raise Refusal("nothing-to-undo", f"That agent has no change to {quoted(path)} that is in effect.")
        found.update(step for file in inside for step in file.steps)
    return [each for each in changes if each in found]


def _latest_undo(workspace: Workspace, key: str | None) -> list[Change]:
    steps = store.changes.made_by_undos(workspace.database, listing.roots_of(workspace))
    if key:
        agent = listing.find_agent(workspace, key)
        latest = [each for each in steps if agent.id in (each.agent, each.owner)][-1:]
    else:
        latest = steps[-1:]
    if not latest:
        raise Refusal("nothing-to-undo", "There is no undo to reverse.")
    return [each for each in steps if each.made_by == latest[0].made_by]

"""What a confined command may write: what the mode's edit tools may, and what tools need in order to work.

Programs save through new names of their own choosing. So any new name in the project is allowed for the time being,
and must be gone, or ignored by Git, when the command ends.
"""

import posixpath
from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Literal, NamedTuple

from lsp_server.model.modes import Mode
from lsp_server.policy.calls import Context, relative
from lsp_server.policy.confinement import scratch
from lsp_server.policy.confinement.barriers import Barriers
from lsp_server.policy.edit_rules import could_hold_a_match

Permission = Literal["allowed", "provisional", "refused"]


class Surroundings(NamedTuple):
    """What is known of the disk, beyond a decision's context. Paths are real."""

    caches: Sequence[str]  # the folders of `scratch.at_home`
    kept: Sequence[str]  # the folders that hold somebody's work, wherever they lie
    granted: Collection[str]  # by the option `scratch`
    excepted: Collection[str]  # by the user, for this command
    is_ignored: Callable[[str], bool]  # by Git, and not tracked
    was_made: Callable[[str], bool]  # by an earlier confined command


class Allowance:
    """For a mode, followed by its ceilings. Paths are real, and a folder's ends in `/`."""

    def __init__(
        self, modes: Sequence[Mode], context: Context, surroundings: Surroundings, *, may_install: bool
    ) -> None:
        self._modes, self._context, self._known, self._may_install = modes, context, surroundings, may_install
        self.barriers = Barriers(modes, context)
        self._in_project = cache(lambda folder, mode: context.in_project(f"{folder}/_", self._modes[mode]))
        self._tool_folder = cache(self._find_tool_folder)

    def to_write(self, path: str, *, is_new: bool) -> Permission:
        """Decide on making a file or a folder, or else on changing, replacing or removing one."""
        if _is_under(path, self._known.excepted):
            return "allowed"
        folder, name = posixpath.split(path.rstrip("/"))
        if self._in_project(folder, 0) is None:
            return "allowed" if self._is_scratch_outside(path) else "refused"
        tools = self._tool_folder(path[:-1] if path.endswith("/") else folder)
        if self.barriers.bars(path) and not self._is_waived(path, tools):
            return "refused"
        is_dependency = tools is not None and tools.is_installed and not scratch.is_cache_file(name)
        if is_dependency and not self._may_install:
            return "refused"
        if _is_under(path, self._known.granted) or self.is_editable(path):
            return "allowed"
        if is_new:
            # A new ignore file beside the user's own files would hide whatever else is new there.
            hides = name == ".gitignore" and not (tools or self._known.was_made(folder))
            return "refused" if hides else "provisional"
        is_scratch = tools or scratch.is_cache_file(name) or self._known.was_made(path)
        return "allowed" if is_scratch and self._known.is_ignored(path) else "refused"

    def is_editable(self, path: str) -> bool:
        """Whether every one of the modes may edit a file, or could edit one in a folder."""
        folder, name = posixpath.split(path.rstrip("/"))
        for at, mode in enumerate(self._modes):
            sample, pattern = self._in_project(folder, at), mode.file_regex
            if sample is None or not mode.edits:
                return False
            inside = sample[:-1] + name
            if not pattern or self._context.matches(pattern, inside):
                continue
            if not (path.endswith("/") and could_hold_a_match(inside, pattern, self._context)):
                return False
        return True

    def is_readable_by_programs(self, path: str) -> bool:
        """Whether programs need a path, though a `deny.read` list keeps it from the model."""
        folder = path[:-1] if path.endswith("/") else posixpath.dirname(path)
        return self._is_waived(path, self._tool_folder(folder)) or (
            not path.endswith("/") and self._is_cached(path)
        )

    def _is_waived(self, path: str, tools: "_ToolFolder | None") -> bool:
        """A package may hold files of any name. And a list that hides all of a build's output still lets it run."""
        if tools is None or self.barriers.bars_programs(path):
            return False
        is_whole = scratch.is_installed(posixpath.basename(tools.path)) or self.barriers.hides(
            f"{tools.path}/"
        )
        is_new = self._context.disk.kind_of(tools.path) is None or self._known.was_made(tools.path)
        return is_whole and (is_new or self._known.is_ignored(f"{tools.path}/"))

    def _find_tool_folder(self, folder: str) -> "_ToolFolder | None":
        """Return the outermost build, cache or dependency folder that a folder of the project is, or is in."""
        parent, name = posixpath.split(folder)
        if parent == folder or self._in_project(parent, 0) is None:
            return None
        outer, kind_of = self._tool_folder(parent), self._context.disk.kind_of
        if outer:  # `node_modules/.cache` is no dependency, and `node_modules/a/dist` is
            is_cache = name == "__pycache__" or (
                parent == outer.path and name[0] == "." and scratch.is_built(name)
            )
            return outer._replace(is_installed=False) if is_cache else outer
        if scratch.is_installed(name) or kind_of(f"{folder}/pyvenv.cfg"):
            return _ToolFolder(folder, is_installed=True)
        if scratch.is_built(name) or kind_of(f"{folder}/CACHEDIR.TAG"):
            return _ToolFolder(folder, is_installed=False)
        return None

    def _is_scratch_outside(self, path: str) -> bool:
        known, context = self._known, self._context
        if _is_under(path, known.granted) or relative(path, context.traces):
            return not self.barriers.bars(path)
        if self._is_cached(path):
            return True
        is_above_cache = path.endswith("/") and any(each.startswith(path) for each in known.caches)
        is_free = (is_above_cache and not context.disk.kind_of(path)) or context.is_temporary(path)
        return is_free and not _is_under(path, known.kept)

    def _is_cached(self, path: str) -> bool:
        """Whether a path is in a cache at home. That holds packages, so only a list that names its place bars it."""
        whole = f"{path}/"
        inside = next(
            (whole[len(each) + 1 :] for each in self._known.caches if whole.startswith(f"{each}/")), None
        )
        if (
            inside is None
            or scratch.is_an_agents(inside.partition("/")[0])
            or _is_under(path, self._known.kept)
        ):
            return False
        return not self.barriers.bars_place(path)


class _ToolFolder(NamedTuple):
    path: str
    is_installed: bool


def _is_under(path: str, folders: Collection[str]) -> bool:
    whole = f"{path}/"
    return any(whole.startswith(f"{folder}/") for folder in folders)

"""Supplying a decision with what it needs from the world."""

import os
import sys
from functools import cache, lru_cache, partial

from lsp_server import agents
from lsp_server.catalog import deny_lists
from lsp_server.enforcement.path_bases import Bases
from lsp_server.model.sessions import Session
from lsp_server.policy import protected
from lsp_server.policy.calls import Context, Disk
from lsp_server.policy.confinement import need
from lsp_server.system import repository, walking
from lsp_server.system.paths import is_temporary, locate, with_slashes
from lsp_server.workspace.state import State


def base_of(state: State, session: Session) -> str:
    """Return where paths start. A run works on its own copy of the workspace."""
    return session.run.folder if session.run else state.root


def context_of(state: State, session: Session, folder: str = "") -> Context:
    folders = state.process.folders
    own = (folders.config, folders.state, folders.system, *state.sources.stamps)
    bases = Bases(state.lineage, session, state.roots)
    kept = cache(lambda: state.kept_folders)
    start = os.path.join(base_of(state, session), folder)
    return Context(
        settings=state.catalog.settings_in_force,
        workspace=with_slashes(base_of(state, session)),
        home=with_slashes(folders.home),
        own_paths=_with_targets(own, tuple(state.sources.stamps.values())) + linked_settings(state),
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
        matches=state.process.matcher.matches,
        find_mode=state.catalog.get,
        uncommitted=cache(partial(repository.uncommitted, state.sources.stamps)),
        branches=cache(partial(repository.branches, start)),
        tracked=cache(repository.tracked),
        can_confine=can_confine,
        can_isolate=can_isolate,
    )


def linked_settings(state: State) -> tuple[str, ...]:
    """Return where each protected file of the root leads, if it is a symlink."""
    named = (os.path.join(state.root, name) for name in protected.NAMES)
    return tuple(with_slashes(os.path.realpath(path)) for path in named if os.path.islink(path))


def need_of(state: State, session: Session) -> need.Need:
    return need.need_of(session.deciders, state.settings, state.deny_sources)


def tries_commands(state: State, session: Session) -> bool:
    """Whether a session without a shell may try commands on this system."""
    modes = need.as_trying(session.deciders, state.settings)
    return (
        modes != session.deciders
        and all(mode.has_tool("execute_command") for mode in modes)
        and can_isolate()
    )


def can_confine() -> bool:
    if sys.platform != "linux":
        return False
    from lsp_server.system import kernel  # slow to import, and most calls are not confined

    return kernel.can_confine()


def can_isolate() -> bool:
    if not can_confine():
        return False
    from lsp_server.system import kernel

    return kernel.can_isolate()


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

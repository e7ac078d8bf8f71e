"""Where things are: the user's folders, and the workspace that a folder belongs to."""

import os
import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.model.modes import PROJECT_FILES
from lsp_server.model.settings import POLICY_FILE, SETTINGS_FILE
from lsp_server.policy.calls import Location

_APPLICATION = "agent-modes"
_SUBMODULE = re.compile(r"gitdir:.*[/\\]modules[/\\](?!.*[/\\]worktrees[/\\][^/\\]*$)")


class Folders(NamedTuple):
    config: str
    state: str
    system: str  # holds the administrator's policy, so no variable can move it
    home: str

    @property
    def settings_files(self) -> tuple[str, str]:
        """The user's, then the policy that overrides it."""
        return os.path.join(self.config, SETTINGS_FILE), os.path.join(self.system, POLICY_FILE)

    @property
    def runs(self) -> str:
        return os.path.join(self.state, "runs")

    @property
    def traces(self) -> str:
        return os.path.join(self.state, "traces")

    @property
    def saving_lock(self) -> str:
        """Held while a modes file is rewritten. It is not the store's own, so hooks never wait for a save."""
        return os.path.join(self.state, "saving.lock")

    @property
    def applying_lock(self) -> str:
        return os.path.join(self.state, "applying.lock")

    @property
    def applying_journal(self) -> str:
        """Exists only while a run's changes are being written, or if that was cut short."""
        return os.path.join(self.state, "applying.json")

    @classmethod
    def from_environment(cls) -> "Folders":
        system, home = _system_folder(), os.path.realpath(os.path.expanduser("~"))
        if both := os.environ.get("AGENT_MODES_HOME"):
            return cls(os.path.realpath(both), os.path.realpath(both), system, home)
        config, state = _user_folders()
        return cls(os.path.realpath(config), os.path.realpath(state), system, home)


def _user_folders() -> tuple[str, str]:
    if sys.platform == "linux" and not os.environ.keys() & {
        "XDG_CONFIG_HOME",
        "XDG_STATE_HOME",
        "ANDROID_DATA",
    }:
        # What platformdirs would say. Importing it would add a quarter to a hook's time.
        return os.path.expanduser(f"~/.config/{_APPLICATION}"), os.path.expanduser(
            f"~/.local/state/{_APPLICATION}"
        )
    import platformdirs

    config = platformdirs.user_config_dir(_APPLICATION, appauthor=False)
    return config, platformdirs.user_state_dir(_APPLICATION, appauthor=False)


def _system_folder() -> str:
    if os.name != "nt":
        return f"/etc/{_APPLICATION}"
    import platformdirs

    return platformdirs.site_config_dir(_APPLICATION, appauthor=False)


def find_root(folder: str) -> str:
    """The nearest folder upward with a project modes file or a repository; failing that, `folder`."""
    start = current = os.path.realpath(native(folder))
    while not _is_root(current):
        if current == (current := os.path.dirname(current)):
            return start
    return current


def _is_root(folder: str) -> bool:
    if any(os.path.lexists(os.path.join(folder, name)) for name in PROJECT_FILES):
        return True
    git = os.path.join(folder, ".git")
    if not os.path.isfile(git):
        return os.path.isdir(git)
    try:
        with open(git, encoding="utf-8", errors="replace") as link:
            return not _SUBMODULE.match(link.readline(8192).strip())
    except OSError:
        return True


def first_existing(folder: str, names: Sequence[str]) -> str:
    """The path of the first of `names` that exists, or else of the first."""
    paths = [os.path.join(folder, name) for name in names]
    return next(filter(os.path.lexists, paths), paths[0])


def with_slashes(path: str) -> str:
    return path.replace(os.sep, "/")


def native(path: str) -> str:
    r"""On Windows, `C:\a` for `c:\a`, for `\\?\C:\a` and for Cursor's `/c:/a`."""
    drive = os.sep == "\\" and re.match(r"(?://[?.]/|/)?([a-zA-Z]):/", with_slashes(path))
    return f"{drive[1].upper()}:\\{path[drive.end() :]}" if drive else path


def _as_opened(path: str) -> str:
    """Windows drops the dots and spaces that end a name, and takes `a.py:b.md` for a part of `a.py`."""
    if os.sep != "\\":
        return path
    drive, rest = os.path.splitdrive(with_slashes(path))
    names = (name.partition(":")[0] for name in rest.split("/"))
    return drive + "/".join(name.rstrip(". ") or name.rstrip(" ") for name in names)


def locate(folder: str, path: str) -> Location | None:
    """Where `path` leads from `folder`. None if that cannot be told, as with a loop of symlinks."""
    try:
        written = os.path.join(native(folder), native(os.path.expanduser(path)))
        real = os.path.realpath(_as_opened(written))
        # Some tools fold `..` before they follow symlinks. A path must not lead two ways.
        is_ambiguous = ".." in path and os.path.realpath(_as_opened(os.path.normpath(written))) != real
    except (OSError, ValueError):
        return None
    if not path or "\0" in path or is_ambiguous or os.path.islink(real):
        return None
    if os.sep == "\\" and (in_git_bash := re.match("/([a-zA-Z])(/.*)", path)):
        # To other tools `/c/a` is a folder of this drive. Both readings must be kept from protected files.
        written = _as_opened(f"{in_git_bash[1].upper()}:{in_git_bash[2]}")
    return Location(with_slashes(os.path.normpath(written)), with_slashes(real))

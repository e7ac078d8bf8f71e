"""Where the user's settings and our state are kept."""

import os
import sys
from typing import NamedTuple

from lsp_server.model.settings import POLICY_FILE, SETTINGS_FILE

_APPLICATION = "agent-modes"
_MOVED_BY = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "ANDROID_DATA")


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
    def blobs(self) -> str:
        """Holds the versions of the files that agents have changed, or may change."""
        return os.path.join(self.state, "blobs")

    @property
    def undoing(self) -> str:
        return os.path.join(self.state, "undoing")

    @property
    def set_aside(self) -> str:
        """Holds the new files that confined commands have left outside their limit."""
        return os.path.join(self.state, "set-aside")

    @property
    def tickets(self) -> str:
        return os.path.join(self.state, "tickets")

    @property
    def editors(self) -> str:
        return os.path.join(self.state, "editors")

    @property
    def first_calls(self) -> str:
        """Holds a note of where each conversation began, if the store was busy at the time."""
        return os.path.join(self.state, "first-calls")

    @property
    def saving_lock(self) -> str:
        """Held while a modes file is rewritten. It is not the store's own, so hooks never wait for a save."""
        return os.path.join(self.state, "saving.lock")

    @property
    def applying_lock(self) -> str:
        return os.path.join(self.state, "applying.lock")

    @property
    def applying_journal(self) -> str:
        """Exists only while a run's apply or an undo is writing files, or if that was cut short."""
        return os.path.join(self.state, "applying.json")

    @classmethod
    def from_environment(cls) -> "Folders":
        system, home = _system_folder(), os.path.realpath(os.path.expanduser("~"))
        if both := os.environ.get("AGENT_MODES_HOME"):
            return cls(os.path.realpath(both), os.path.realpath(both), system, home)
        config, state = _user_folders()
        return cls(os.path.realpath(config), os.path.realpath(state), system, home)


def _user_folders() -> tuple[str, str]:
    """The config folder and the state folder."""
    if sys.platform == "linux" and not any(name in os.environ for name in _MOVED_BY):
        # What platformdirs would say. Importing it would add a quarter to a hook's time.
        home = os.path.expanduser("~")
        return f"{home}/.config/{_APPLICATION}", f"{home}/.local/state/{_APPLICATION}"
    import platformdirs

    config = platformdirs.user_config_dir(_APPLICATION, appauthor=False)
    return config, platformdirs.user_state_dir(_APPLICATION, appauthor=False)


def _system_folder() -> str:
    if os.name != "nt":
        return f"/etc/{_APPLICATION}"
    import platformdirs

    return platformdirs.site_config_dir(_APPLICATION, appauthor=False)

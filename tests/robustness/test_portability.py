"""What differs between systems. The rest is in `tests/windows/`."""

import os

import platformdirs
import pytest

from lsp_server.system import folders
from tests.support.site import PROJECT


def test_store_is_created_without_hard_links(site, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    assert site.switch("plan").mode.slug == "plan"


def test_only_confinement_forks_and_nothing_takes_a_posix_lock():
    package = PROJECT / "lsp_server"
    found = {
        (path.relative_to(package).as_posix(), name)
        for path in package.rglob("*.py")
        for name in ("os.fork", "preexec_fn", "fcntl", "signal.alarm", "setitimer", "os.kill(")
        if name in path.read_text()
    }
    assert found == {  # which run only on Linux
        ("confine/running.py", "os.fork"),
        ("confine/running.py", "os.kill("),
        ("system/kernel.py", "os.fork"),
    }


@pytest.mark.parametrize("moved", [None, "XDG_CONFIG_HOME", "XDG_STATE_HOME"])
def test_folders_are_those_of_platformdirs(site, monkeypatch, moved):
    for name in ("AGENT_MODES_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    if moved:
        monkeypatch.setenv(moved, str(site.base))
    expected = platformdirs.user_config_dir("agent-modes"), platformdirs.user_state_dir("agent-modes")
    assert folders.Folders.from_environment()[:2] == expected

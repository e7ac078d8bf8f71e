"""What would differ on Windows, as far as that can be tested elsewhere."""

import ntpath
import os
from types import SimpleNamespace

import platformdirs
import pytest

from lsp_server.model.builtins import BUILTINS
from lsp_server.model.modes import Group
from lsp_server.model.settings import Settings
from lsp_server.policy.calls import Call, Context
from lsp_server.policy.decide import decide
from lsp_server.workspace import places
from lsp_server.workspace.matcher import Matcher
from tests.support.site import PROJECT


@pytest.mark.parametrize(
    ("path", "rule"),
    [
        (r"docs\a.md", "granted"),
        (r"C:\project\docs\a.md", "granted"),
        (r"docs\..\a.md", "file-restricted"),
        (r"D:\project\docs\a.md", "file-restricted"),
        (r"\\server\share\docs\a.md", "file-restricted"),
        (r"docs\.GIT.\config", "protected"),
    ],
)
def test_backslashes_and_drive_letters(monkeypatch, path, rule):
    monkeypatch.setattr(places, "os", SimpleNamespace(path=ntpath, sep="\\"))

    def locate(path):
        return places.locate(r"C:\project", path)

    context = Context(
        Settings.from_tables(),
        "C:/project",
        "C:/home",
        (),
        "C:/traces",
        locate,
        Matcher().matches,
        BUILTINS.get,
    )
    docs = BUILTINS["agent"]._replace(groups=(Group("edit", "^docs/"),))
    assert decide(docs, Call("write_to_file", (path,)), context).rule == rule


def test_store_is_created_without_hard_links(site, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(os, "link", refuse)
    assert site.switch("plan").mode.slug == "plan"


def test_nothing_forks_or_takes_a_posix_lock():
    source = "".join(path.read_text() for path in (PROJECT / "lsp_server").rglob("*.py"))
    assert not [
        name for name in ("os.fork", "fcntl", "signal.alarm", "setitimer", "os.kill(") if name in source
    ]


@pytest.mark.parametrize("moved", [None, "XDG_CONFIG_HOME", "XDG_STATE_HOME"])
def test_folders_are_those_of_platformdirs(site, monkeypatch, moved):
    for name in ("AGENT_MODES_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.delenv(name, raising=False)
    if moved:
        monkeypatch.setenv(moved, str(site.base))
    expected = platformdirs.user_config_dir("agent-modes"), platformdirs.user_state_dir("agent-modes")
    assert places.Folders.from_environment()[:2] == expected

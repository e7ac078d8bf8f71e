"""Seeing and undoing an agent's changes from each real editor."""

import pytest

from tests.editors.drivers import Helix, Neovim, VSCode
from tests.support.site import COMMAND, commit_all, edit, eventually, mode
from tests.support.tools import Terminal
from tests.support.workers import Worker

pytestmark = pytest.mark.posix


@pytest.fixture
def agent(site):
    site.write("app.py", "original = 1\n")
    site.write("tests/one.py", "old_test = 1\n")
    site.project_modes(mode("tester", "read", edit("^tests/"), ["command", {"confine": False}]))
    commit_all(site.root)
    site.switch("tester")
    return Worker(site)


def shows(read, text):
    eventually(lambda: text in read(), read)


def holds(site, path, text):
    shows((site.root / path).read_text, text)


@pytest.mark.parametrize("driver", [Neovim, Helix, VSCode])
def test_breach_is_undone_but_not_under_unsaved_changes_and_then_a_turn_is(site, agent, driver):
    editor = driver(site, "app.py")
    editor.replace_last_line("typed = 1")
    eventually(lambda: site.workspace.process.editors.unsaved_among([str(site.root / "app.py")]))
    agent.write("tests/one.py", "new_test = 1\n")
    agent.script("echo broken >> app.py")
    shows(editor.mode, "breach")
    assert "unsaved changes" in site.run("undo", "--agent", "one").stderr
    editor.reload()
    eventually(lambda: site.run("undo", "--agent", "one", "--dry-run").returncode == 0)

    editor.undo_warning()
    eventually(lambda: (site.root / "app.py").read_text() == "original = 1\n")
    eventually(lambda: "breach" not in editor.mode(), editor.mode)
    editor.undo_change("tests/one.py", shown="new_test")
    holds(site, "tests/one.py", "old_test")


def test_watch_counts_files_and_undoes_a_breach(site, agent):
    terminal = Terminal(site, COMMAND, "watch")
    agent.script("echo broken | tee -a app.py tests/one.py")
    terminal.expect("undo or keep warning")
    assert " working  2 " in terminal.screen()
    terminal.press("u")
    terminal.expect(" working  1 ")
    assert (site.root / "app.py").read_text() == "original = 1\n"

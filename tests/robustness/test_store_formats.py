"""A store of each format opens whole."""

import sqlite3
from contextlib import closing

import pytest

from lsp_server.system.blobs import Blobs
from tests.support.chats import Chat
from tests.support.site import PROJECT, commit_all, edit, mode, worktree


def stored(site, format):
    dump = (PROJECT / f"tests/data/store-format-{format}.sql").read_text().replace("/BASE", str(site.base))
    site.state.mkdir()
    store = sqlite3.connect(site.state / "state.db")
    store.executescript(dump)
    return store


def test_format_1_opens_whole(site):
    site.write(".roomodes", "customModes: [")
    stored(site, 1).close()
    status = site.json("status")
    docs = status["mode"]
    assert (docs["slug"], docs["groups"], docs["stale"], docs["trusted"]) == (
        "docs",
        ["read", edit("^docs/")],
        True,
        True,
    )
    assert (docs["keybinding"], status["missedRequest"], status["agentSeen"]["name"]) == (
        "alt+d",
        "agent",
        "codex",
    )
    assert site.json("status", "--session", "side")["mode"]["fullAutoRun"]
    assert "Switch to Agent?" in site.run("log").stdout
    assert [(run["name"], run["status"]) for run in site.json("run", "list")["runs"]] == [
        ("true", "finished")
    ]


def test_format_2_opens_whole(site):
    site.project_modes(mode("docs", "read", edit("^docs/")))
    commit_all(site.root)
    tree = worktree(site.root, site.base / "tree")
    stored(site, 2).close()
    planner, writer = Chat(site, "one"), Chat(site, "two", tree)
    assert (planner.write("a.md"), writer.write("a.md")) == (None, "deny")
    agents = {(each["title"], each["mode"]) for each in site.json("agents")["agents"]}
    assert agents == {("Write the guide", "plan"), ("Fix the bug", "docs")}
    assert 'and "a.py" does not match' in site.run("log").stdout


def test_process_of_format_1_that_still_runs_is_told_to_restart(site):
    with closing(stored(site, 1)) as old:
        assert old.execute("SELECT path FROM files").fetchall()
        site.run("status")
        with pytest.raises(sqlite3.OperationalError, match="upgraded the store, so restart this program"):
            old.execute("SELECT path FROM files")


def test_format_3_opens_whole(site):
    site.write("a.py", "new\n")
    stored(site, 3).close()
    for content in (b"old\n", b"new\n"):
        Blobs(str(site.state / "blobs")).put(content)
    [change] = site.json("changes")["changes"]
    assert (change["agent"], change["turn"], change["path"], change["change"]) == (
        "one",
        1,
        "a.py",
        "modified",
    )
    assert site.run("undo", "--agent", "one").returncode == 0 and (site.root / "a.py").read_text() == "old\n"
    assert Chat(site, "one").write("a.py") == "deny"

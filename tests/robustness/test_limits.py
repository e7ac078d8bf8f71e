"""Hostile files are refused within a small budget of memory and processor time."""

import json
import os
import resource
import sqlite3
from contextlib import closing

import pytest

from lsp_server.store.migrations import STEPS
from tests.support.marked import in_mode
from tests.support.site import PROJECT, edit, mode, modes_text

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
OVER = {
    "deep JSON": "[" * 1_000_000,
    "deep YAML": "a: " + "[" * 1_000_000,
    "deep dashes": "- " * 1_000_000,
    "alias bomb": BOMB,
    "deep aliases": "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100)),
    "many values": "a: [" + "1," * 600_000 + "]",
    "many values in JSON": "[" + "1," * 600_000 + "1]",
    "huge line": in_mode("name: " + "x" * 9_000_000),
    "many modes": modes_text(*(mode(f"m{number}") for number in range(5_001))),
    "long pattern": modes_text(mode("a", edit("a" * 4_097))),
}


def capped():
    """A cap, not a stopwatch: work that grew without bound would hit it on any machine."""
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


@pytest.mark.parametrize("name", OVER)
def test_over_a_limit(site, name):
    site.write(".roomodes", OVER[name])
    [file] = json.loads(site.run("check", "--json", preexec_fn=capped).stdout)["files"]
    assert [each["code"] for each in file["diagnostics"]] == ["too-large"] and "limited to" in file[
        "diagnostics"
    ][0]["message"]


@pytest.mark.parametrize("make", [os.mkfifo, lambda path: os.symlink("/dev/zero", path)])
def test_pipe_or_device(site, make):
    make(site.modes_file)
    assert "Not a regular file" in site.run("check", preexec_fn=capped).stderr


def test_runaway_pattern(site):
    site.project_modes(mode("a", edit("((a*)*)*b")))
    assert "regex-timeout" in site.run("can", "edit", "--path", "aa", "--mode", "a", preexec_fn=capped).stdout


@pytest.mark.parametrize(
    "text",
    [
        in_mode("name: " + "x — " * 1_000_000),
        json.dumps({"customModes": [mode(f"m_{number}", "raed", "x" * 400) for number in range(5_000)]}),
        in_mode("\n".join(f"key{number}: 1" for number in range(20_000))),
        in_mode("groups: [" + "read, " * 20_000 + "]"),
    ],
    ids=["long text", "mistakes on one line", "many keys", "many groups"],
)
def test_large_file_under_the_limits(site, text):
    site.write(".roomodes", text)
    assert json.loads(site.run("check", "--json", preexec_fn=capped, timeout=None).stdout)["files"]


def test_store_from_a_newer_version_is_refused_untouched(site):
    site.run("switch", "plan")
    with closing(sqlite3.connect(site.state / "state.db")) as store:
        store.execute(f"PRAGMA user_version = {len(STEPS) + 1}")
    before = (site.state / "state.db").read_bytes()
    for command in (["can", "read_file"], ["switch", "agent"]):
        result = site.run(*command)
        assert result.returncode == 1 and "newer agent-modes" in result.stderr
    assert (site.state / "state.db").read_bytes() == before


async def test_running_server_follows_a_store_that_was_set_aside(site, client):
    await client.ask("switch", mode="plan")
    (site.state / "state.db").unlink()
    for path in site.state.glob("state.db-*"):
        path.unlink()
    site.write(site.state / "state.db", "nonsense" * 1_000)
    assert "damaged" in site.run("status").stderr
    assert (await client.ask("current"))["fellBackFrom"] == "(unknown)"
    await client.next("window/showMessage", lambda shown: "damaged" in shown["message"])


def test_format_1_opens_whole(site):
    dump = (PROJECT / "tests/data/store-format-1.sql").read_text().replace("/BASE", str(site.base))
    site.write(".roomodes", "customModes: [")
    site.state.mkdir()
    with closing(sqlite3.connect(site.state / "state.db")) as store:
        store.executescript(dump)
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

"""Hostile files are refused within a small budget of memory and processor time."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
from pygls.exceptions import JsonRpcException

from lsp_server.diagnostics.check import Checker
from lsp_server.store.migrations import STEPS
from tests.support.hostile import GROWING, HERE_DOCUMENT, OVER, add_sessions, another_process_saving, capped
from tests.support.site import edit, mode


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


@pytest.mark.parametrize("name", GROWING)
def test_large_file_under_the_limits(site, name):
    site.write(".roomodes", GROWING[name](10))
    [file] = json.loads(site.run("check", "--json", preexec_fn=capped, timeout=None).stdout)["files"]
    assert "too-large" not in [each["code"] for each in file["diagnostics"]]
    assert len(file["diagnostics"]) <= 1_000


def test_no_file_is_parsed_while_the_store_is_locked(site, monkeypatch):
    check, locked = Checker.check, []

    def watched(*arguments, **options):
        locked.append(site.workspace.database._connection.in_transaction)
        return check(*arguments, **options)

    monkeypatch.setattr(Checker, "check", watched)
    site.project_modes(mode("a"))
    site.switch("a")
    assert locked == [False]


def test_long_here_document_is_understood(site):
    site.switch("plan")
    assert site.verdict("execute_command", command="cat" + HERE_DOCUMENT.split(".md")[1]).startswith("allow")


@pytest.mark.parametrize(
    "call",
    [
        {"command": "echo " + "x" * 4_000_000},
        {"command": "echo " + "x " * 50_001},
        {"command": "rm " + " ".join(map(str, range(10_001)))},
    ],
    ids=["characters", "words", "paths"],
)
def test_call_over_a_limit_is_denied(site, call):
    assert site.verdict("execute_command", **call) == "deny limit"


def test_decision_reads_only_its_own_session(site):
    add_sessions(site, 10_000)
    workspace, steps = site.open(), []
    workspace.database._connection.set_progress_handler(lambda: steps.append(1), 1_000)
    assert workspace.session("s5").mode.slug == "agent" and len(steps) < 5


async def test_save_that_waits_for_its_turn_holds_up_no_other_reply(site, client):
    with another_process_saving(site):
        saving = client.ask("save", definition=mode("a"), scope="project")
        assert (await client.ask("checkTool", tool="read_file"))["decision"] == "allow"
        assert not saving.done()
    assert (await saving)["slug"] == "a"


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


async def test_running_server_recovers_from_a_store_that_it_could_not_open(site, client):
    for path in site.state.glob("state.db*"):
        path.unlink()
    with closing(sqlite3.connect(site.state / "state.db")) as store:
        store.execute(f"PRAGMA user_version = {len(STEPS) + 1}")
    for _ in range(2):
        with pytest.raises(JsonRpcException, match="newer agent-modes"):
            await client.ask("current")
    (site.state / "state.db").unlink()
    assert (await client.ask("switch", mode="chat"))["mode"]["slug"] == "chat"

"""No accident gives an agent more than the user granted."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from lsp_server.approvals import answers, switches
from lsp_server.conversations.asker import Asker
from lsp_server.model.approvals import Answer
from tests.support.payloads import hook
from tests.support.site import PROJECT, commit_all, edit, eventually, git, mode, modes_text
from tests.support.wire import Wire, frame

ONLY_DOCS = mode("agent", "read", edit(r"\.md$"))


def may_write_code(site, *flags):
    return site.json("can", "write_to_file", "--path", "a.py", *flags)["decision"] != "deny"


def test_verdict_of_another_build_is_not_taken_over(site):
    older = site.base / "older"
    for folder in ("lsp_server", "schemas"):
        shutil.copytree(PROJECT / folder, older / folder, ignore=shutil.ignore_patterns("__pycache__"))
    schema = older / "schemas/roomodes.schema.json"
    schema.write_text(schema.read_text().replace('"minLength": 1', '"minLength": 0'))
    site.write(
        site.state / "custom_modes.yaml",
        "customModes: [{slug: a, name: '', roleDefinition: A, groups: [edit]}]",
    )
    command = [sys.executable, "-m", "lsp_server", "switch", "a", "--workspace", site.root]
    subprocess.run(command, cwd=older, env=site.environment, check=True)
    assert site.json("switch", "a")["error"]["code"] == "mode-unavailable"


def test_settings_that_are_empty_in_the_middle_of_a_save(site):
    site.settings('default_mode = "plan"')
    site.run("status")
    site.settings("")
    assert not may_write_code(site, "--session", "new")
    site.settings("default_mode = ")
    assert site.json("status", "--session", "newer")["mode"]["slug"] == "plan"


def test_modes_file_that_is_empty_in_the_middle_of_a_save(site):
    site.project_modes(ONLY_DOCS)
    site.run("status")
    site.write(site.modes_file, "")
    assert not may_write_code(site, "--session", "new")
    site.modes_file.unlink()
    assert may_write_code(site, "--session", "new")


def test_settings_that_are_first_seen_empty(site):
    site.settings("")
    site.run("status")
    site.settings('default_mode = "plan"')
    assert not may_write_code(site)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda site: site.write(site.modes_file, modes_text(ONLY_DOCS).replace('"slug"', '"slgu"')),
        lambda site: site.write(site.modes_file, "customModes:\n  - slgu: agent\n    groups: [read]\n"),
        lambda site: site.modes_file.mkdir(),
        lambda site: site.write(site.state / "custom_modes.yaml", b"\0" * 99),
        lambda site: site.settings("default_mode = plan"),
        lambda site: (site.state / "config.toml").mkdir(parents=True),
    ],
    ids=[
        "slgu in JSON",
        "slgu in YAML",
        "unreadable",
        "zeroed",
        "unparsable settings",
        "unreadable settings",
    ],
)
def test_what_cannot_be_read_on_a_first_load_might_have_been_a_limit(site, spoil):
    spoil(site)
    assert not may_write_code(site)
    assert site.json("can", "read_file")["decision"] == "allow"
    assert site.run("switch", "debug").returncode == 0 and may_write_code(site)


@pytest.mark.posix
@pytest.mark.parametrize("is_running", [True, False])
async def test_store_that_vanishes_is_damage(site, connect, is_running):
    site.run("switch", "plan")
    client = is_running and await connect()
    for path in site.state.glob("state.db*"):
        path.unlink()
    if client:
        assert (await client.ask("checkTool", tool="write_to_file", paths=["a.py"]))["decision"] == "deny"
    assert not may_write_code(site) and "damaged or deleted" in site.run("status").stderr


def test_root_that_is_not_a_file_uri_is_named(site):
    wire = Wire(site, initialize=False)
    wire.call("initialize", {"capabilities": {}, "rootUri": "vscode-vfs://host/repo", "processId": None})
    wire.send(frame({"method": "initialized", "params": {}}))
    wire.send(frame({"id": 1, "method": "modes/switch", "params": {"mode": "plan"}}))
    said = ""
    while "id" not in (message := wire.message()):
        said += message["params"]["message"]
    assert "vscode-vfs://host/repo" in said and str(site.root) in said


def test_busy_conversation_does_not_free_an_idle_one(site):
    site.run("switch", "plan")
    assert hook(site, "claude", "Read", session_id="idle") is None
    assert hook(site, "claude", "Read", session_id="busy") is None
    with closing(sqlite3.connect(site.state / "state.db", isolation_level=None)) as store:
        store.execute("UPDATE conversations SET rowid = 1000000 WHERE id = 'busy'")  # as after many calls
    hook(site, "claude", "Read", session_id="third")
    elsewhere = {"cwd": str(site.home), "session_id": "idle"}
    assert hook(site, "claude", "Write", {"file_path": str(site.root / "a.py")}, **elsewhere) == "deny"


def test_clock_that_is_set_back_revives_no_request(site):
    site.switch("plan")
    ticket = switches.open_switch(Asker(site.workspace, "default", timeout_seconds=0.05), "agent", None)
    site.now -= 3_600
    eventually(lambda: not site.workspace.state().pending)
    assert answers.answer(site.open(), ticket.approval, Answer(True)) == "timeout"


@pytest.fixture
def uncommitted_limit(site):
    site.write("src/app.py", "")
    site.project_modes(mode("ops", "read", "edit", "command"))
    commit_all(site.root)
    site.project_modes(mode("ops", "read", "edit", ["command", {"deniedCommands": ["rm"]}]))
    site.switch("ops")


@pytest.mark.posix
@pytest.mark.parametrize(
    ("command", "rule"),
    [
        ("git stash", "protected"),
        ("git stash -um wip", "protected"),
        ("git checkout -m .", "protected"),
        ("git -C src stash push -m later", "protected"),
        ("make && git reset --hard HEAD~", "protected"),
        ("git checkout -- .", "protected"),
        ("git restore '.roo*'", "protected"),
        ("git switch -f other", "protected"),
        ("git stash push src", "needs-approval"),
        ("git stash pop", "needs-approval"),
        ("cd src && git checkout .", "needs-approval"),
        ("git checkout -b other", "needs-approval"),
        ("git restore --staged .", "needs-approval"),
        ("git clean -fd", "needs-approval"),
    ],
)
def test_git_command_that_would_discard_a_limit_is_protected(site, uncommitted_limit, command, rule):
    assert site.decide("execute_command", command=command).rule == rule
    commit_all(site.root)
    assert site.decide("execute_command", command=command).rule == "needs-approval"


@pytest.mark.posix
def test_git_clean_is_protected_while_the_modes_file_is_untracked(site):
    site.write("a", "")
    commit_all(site.root)
    site.project_modes(mode("a"))
    for options in ("-fd", "-fde venv", "-fd -evenv"):
        assert site.decide("execute_command", command=f"git clean {options}").rule == "protected"
    assert site.decide("execute_command", command="git stash").rule == "needs-approval"


@pytest.mark.posix
async def test_user_is_told_when_the_mode_in_use_comes_to_grant_more(site, uncommitted_limit, client):
    git(site.root, "stash")
    shown = await client.next("window/showMessage", lambda shown: "has changed" in shown["message"])
    assert "now lets an agent run commands" in shown["message"]
    assert "ops now grants more" in site.run("log").stdout and "has changed" in site.run("status").stdout
    site.run("switch", "ops")
    assert "has changed" not in site.run("status").stdout


def test_fix_lists_each_change_and_marks_those_that_grant_more(site):
    site.project_modes(mode("a", edit(r"\\.md$")), mode("b", "read", descripton="B"))
    _, widening, harmless = site.run("check", "--fix").stderr.split("  line ")
    assert r"grants more: a: edit files (only files matching \.md$)" in widening
    assert '"description"' in harmless and "grants more" not in harmless


def test_export_to_opencode_allows_nothing_over_the_users_own_rules(site):
    site.global_modes(mode("a", "read", "edit", "command", fullAutoRun=True), ONLY_DOCS | {"autoRun": True})
    written = site.json("export", "--to", "opencode")["changed"]
    assert len(written) == 2
    for path in written:
        assert "allow" not in (site.root / path).read_text().split("---\n")[1]

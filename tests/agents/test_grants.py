"""A grant has a scope and a life."""

import json

import pytest

from lsp_server.approvals import exceptions, grants
from lsp_server.policy.calls import Call
from tests.support.chats import Chat
from tests.support.site import commit_all, edit, mode, worktree

TESTER = """# Ours.
customModes:
  - slug: tester
    name: Tester
    roleDefinition: You test.
    autoRun: true
    groups:
      - read
      - [edit, {fileRegex: ^tests/}] # keep it so
      - [command, {allowedCommands: [pytest]}]
"""


@pytest.fixture
def chat(site):
    site.settings("switch.timeout_seconds = 0.1")
    site.write(".roomodes", TESTER)
    site.run("trust")
    site.switch("tester")
    return Chat(site)


def patch(chat, *paths):
    return chat.call("apply_patch", {"command": "\n".join(f"*** Add File: {path}\n+x" for path in paths)})


def test_for_a_time_that_agent_may_edit_that_file_in_any_way(site, chat):
    chat.write("a.py")
    assert "+x" in site.run("allow", "--for", "1h").stdout
    assert [chat.write("a.py", "other"), chat.write("./a.py"), patch(chat, "a.py", "tests/b.py")] == [
        None
    ] * 3
    assert [chat.write("b.py"), patch(chat, "a.py", "b.py"), Chat(site, "two").write("a.py")] == ["deny"] * 3


def test_a_timed_grant_expires(site, chat):
    def authorize():
        return site.authorize(Call("write_to_file", ("a.py",))).wait()

    exceptions.allow(site.workspace, exceptions.find(site.workspace, str(authorize().denial)), 3600)
    site.now += 3599
    assert authorize().decision.decision == "allow" and len(grants.listed(site.workspace)) == 1
    site.now += 2
    assert authorize().decision.decision == "deny" and grants.listed(site.workspace) == []


@pytest.mark.parametrize("flags", [[], ["--for", "1h"]])
@pytest.mark.parametrize("ending", ["revoke", "switch", "deny"])
def test_a_grant_ends(site, chat, flags, ending):
    chat.write("a.py")
    id = site.json("allow", *flags)["id"]
    assert id in site.run("allow", "--list").stdout
    if ending == "revoke":
        site.run("allow", "--revoke", id)
    elif ending == "switch":
        site.switch("plan"), site.switch("tester")
    else:
        site.settings('deny.read = ["key"]')
    assert chat.write("a.py") == "deny" and site.json("allow", "--list") == {"grants": []}


def test_a_repeated_command_is_exact_and_stays_confined(site, chat, monkeypatch):
    def decide(command):
        return site.authorize(Call("execute_command", command=command), own_asks="ordinary").wait().decision

    decide("make lint")
    site.run("allow", "--for", "10m")
    assert [decide(each).decision for each in ("make lint", "make lint", "make lint; make")] == [
        "allow",
        "allow",
        "deny",
    ]
    assert decide("make lint").confined == decide("pytest").confined


def test_a_timed_grant_lifts_no_protection_and_no_other_deny_entry(site, chat):
    site.settings('switch.timeout_seconds = 0.1\ndeny.read = [".env"]')
    chat.write(".roomodes")
    site.run("allow", "--for", "1h")
    assert chat.write(".roomodes", "other") == "deny" and "did not answer" in chat.said
    chat.call("mcp__files__read", {"path": "a.py"})
    site.run("allow", "--for", "1h")
    assert [chat.call("mcp__files__read", {"path": path}) for path in ("b.py", ".env")] == [None, "deny"]


@pytest.mark.parametrize("time", ["0s", "25h", "soon"])
def test_a_time_that_is_out_of_range_grants_nothing(site, chat, time):
    chat.write("a.py")
    assert site.run("allow", "--for", time).returncode != 0 and chat.write("a.py") == "deny"


@pytest.mark.parametrize(
    ("call", "added", "near_miss"),
    [
        (lambda chat: chat.write("src/a.py"), r"^tests/|^src/a\.py$", lambda chat: chat.write("src/aXpy")),
        (lambda chat: chat.shell("cd src && make lint | tail"), "make lint", lambda chat: chat.shell("make")),
        (lambda chat: chat.call("mcp__docs__get", {}), "docs", lambda chat: chat.call("mcp__db__get", {})),
    ],
    ids=["edit", "command", "mcp"],
)
def test_always_makes_the_smallest_change_and_a_revoke_takes_it_back(site, chat, call, added, near_miss):
    assert call(chat) == "deny"
    assert (
        added in site.run("allow", "--always", "--dry-run").stdout and site.modes_file.read_text() == TESTER
    )
    id = site.json("allow", "--always")["id"]
    assert call(Chat(site, "two")) != "deny" and near_miss(chat) == "deny"
    assert site.mode("tester").auto_run and "# keep it so" in site.modes_file.read_text()
    site.switch("plan"), site.switch("tester")
    assert site.run("allow", "--revoke", id).returncode == 0
    assert site.modes_file.read_text() == TESTER and call(chat) == "deny" and site.mode("tester").auto_run


def test_always_copies_a_built_in_to_the_project_that_picked_it(site):
    site.write("README.md", "")
    commit_all(site.root)
    site.switch("plan")
    chat = Chat(site, folder=worktree(site.root, site.base / "tree"))
    chat.write("notes.txt")
    made = site.json("allow", "--always")
    assert "is copied to" in made["message"] and [chat.write("notes.txt"), chat.write("a.py")] == [
        None,
        "deny",
    ]
    site.run("allow", "--revoke", made["id"])
    assert not site.modes_file.exists() and chat.write("notes.txt") == "deny"


def test_always_names_an_mcp_server_in_the_settings(site):
    settings = site.settings(text := "# Mine.\n[switch]\ntimeout_seconds = 0.1\n")
    site.switch("plan")
    chat = Chat(site)
    assert chat.call("mcp__docs__get", {}) == "deny"
    id = site.json("allow", "--always")["id"]
    assert chat.call("mcp__docs__other", {}) is None and text.partition("\n")[2] in settings.read_text()
    site.run("allow", "--revoke", id)
    assert chat.call("mcp__docs__get", {}) == "deny"


@pytest.mark.parametrize("command", ["git push", "echo x > src/a.py", "$CMD"])
def test_always_changes_nothing_where_no_list_would_do(site, chat, command):
    site.settings('deny.command = ["git push"]')
    assert chat.shell(command) == "deny"
    assert "cannot be allowed for good" in site.run("allow", "--always").stderr
    assert site.modes_file.read_text() == TESTER


def test_always_trusts_no_mode_that_waited_for_it(site):
    site.project_modes(mode("eager", "read", edit("^a/"), autoRun=True))
    site.switch("eager")
    Chat(site).write("b.py")
    assert site.run("allow", "--always").returncode == 0 and not site.mode("eager").trusted


def test_an_agent_cannot_grant_itself_anything(site):
    for words in ("allow --always", "rejoin one", "approve --missed"):
        assert site.verdict("execute_command", command=f"uvx agent-modes {words}") == "deny self-approval"


def test_a_grant_does_not_return_when_its_agent_rejoins(site, chat):
    chat.write("a.py")
    site.run("allow", "--for", "1h")
    site.run("switch", "chat", "--agent", "one"), site.run("rejoin", "one")
    assert chat.write("a.py") == "deny"


def test_a_revoke_that_would_leave_the_access_or_is_a_dry_run_keeps_the_grant(site, chat):
    chat.write("a.py")
    id = site.json("allow", "--always")["id"]
    assert "would be revoked" in site.run("allow", "--revoke", id, "--dry-run").stdout
    site.project_modes(mode("tester", "read", edit(r"(^tests/|^a\.py$)")))
    assert "by hand" in site.run("allow", "--revoke", id).stderr and id in site.run("allow", "--list").stdout


def test_always_in_a_global_mode_is_listed_in_every_project_as_what_it_adds(site):
    limited = ["command", {"allowedCommands": [], "description": "Mine"}]
    file = site.global_modes(mode("mine", "read", "edit", limited))
    before = file.read_text()
    site.switch("mine")
    for command in ('rm "old notes.txt"', 'python3 -c "print(1 + 1)"'):
        Chat(site).shell(command)
        assert site.run("allow", "--always").returncode == 1
    Chat(site).shell('git commit -m "One more"')
    made = site.json("allow", "--always")
    assert "in every project" in made["message"]
    assert 'starts with "git commit -m"' in site.run("allow", "--list", cwd=site.home).stdout
    site.run("allow", "--revoke", made["id"], cwd=site.home)
    assert json.loads(file.read_text()) == json.loads(before)

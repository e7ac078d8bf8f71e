"""The lists that say "ask first"."""

import pytest

from lsp_server.model.grants import is_wider
from lsp_server.model.modes import Mode
from lsp_server.workspace import accepting
from tests.support.chats import Chat
from tests.support.site import commit_all, edit, git, mode
from tests.support.workers import Worker

ASK = "ask: {command: [git push, git log], edit: [migrations/], read: [.env], mcp: [db/drop]}\n"


def runs(site, command, slug="yolo-mode"):
    return site.verdict("execute_command", command=command, mode=slug)


def test_each_list_makes_a_mandatory_ask_even_in_yolo(site):
    site.write(".roomodes", ASK)
    site.write(".env", "")
    site.switch("yolo-mode")
    asked = [
        "make && git -C a push",
        "git log",
        "touch migrations/a.sql",
        "cat .env",
        "grep -r x .",
        'eval "$x"',
    ]
    assert {runs(site, each) for each in asked} == {"ask! asked"}
    assert {runs(site, each).split()[0] for each in ("git status", "cat migrations/a.sql", "rg x")} == {
        "allow"
    }
    files = [("write_to_file", "migrations/a.sql"), ("read_file", ".env"), ("write_to_file", ".env")]
    assert {site.verdict(*each) for each in files} == {"ask! asked"}
    tools = [site.verdict("use_mcp_tool", server="db", mcp_tool=tool) for tool in ("drop", "get")]
    assert tools == ["ask! asked", "allow granted"]
    assert (
        '"git push", from ask.command in .roomodes'
        in site.decide("execute_command", command="git push").reason
    )


def test_it_grants_nothing_and_deny_wins(site):
    site.write(".roomodes", ASK + "deny: {command: [git push --force]}")
    assert [runs(site, "git push -f"), runs(site, "git push", "chat")] == ["deny denied", "deny not-in-mode"]
    site.write(".roomodes", "ask: {edit: ['*']}")
    assert site.verdict("write_to_file", ".mcp.json") == "ask! protected"


@pytest.mark.parametrize("place", ["mode", "global", "settings", "policy"])
def test_it_has_the_places_of_deny(site, place):
    lists, table = {"command": ["git push"]}, 'ask.command = ["git push"]'
    site.project_modes(mode("a", "command", **({"ask": lists} if place == "mode" else {})))
    paths = {"global": site.state / "custom_modes.yaml", "settings": site.state / "config.toml"}
    if place != "mode":
        site.write(
            paths.get(place, site.system / "policy.toml"), f"ask: {lists}" if place == "global" else table
        )
    assert [runs(site, each, "a") for each in ("git push", "make")] == ["ask! asked", "ask needs-approval"]


@pytest.mark.parametrize(
    "broken", ["ask: {comand: [a]}", "aks: {command: [a]}", "ask: [git push]", "ask: {", ""]
)
def test_a_mistake_or_half_a_save_keeps_the_last_good_lists(site, broken):
    site.write(".roomodes", ASK)
    assert runs(site, "git push") == "ask! asked"
    site.write(".roomodes", broken)
    assert runs(site, "git push") == "ask! asked"


@pytest.mark.posix
def test_git_takes_no_entry_away(site):
    site.write(".roomodes", "deny: {command: [git push]}\n")
    commit_all(site.root)
    git(site.root, "branch", "old")
    site.write(".roomodes", ASK)
    commit_all(site.root)
    assert runs(site, "git log") == "ask! asked"
    git(site.root, "checkout", "old")
    assert runs(site, "git log") == "ask! asked"
    [retained] = accepting.retained(site.workspace.state())
    assert 'ask.command "git log"' in retained and "git push" not in retained  # which is now denied
    accepting.accept(site.workspace)
    assert runs(site, "git log") == "allow read-only-command"


def test_it_holds_for_an_agent_from_elsewhere(site):
    other = site.write(site.base / "other/.roomodes", ASK).parent
    assert site.verdict("write_to_file", str(other / "migrations/a.sql")) == "ask! asked"


@pytest.mark.parametrize(("key", "entry"), [("read", "a"), ("edit", "a"), ("command", "make"), ("mcp", "db")])
def test_dropping_an_entry_widens_a_mode_and_denying_it_does_not(key, entry):
    free, asking, denying = (
        [Mode.from_definition(mode("a", "read", "edit", "command", "mcp", **keys))]
        for keys in ({}, {"ask": {key: [entry]}}, {"deny": {key: [entry]}})
    )
    assert is_wider(free, asking) and is_wider(asking, denying)
    assert not is_wider(asking, free) and not is_wider(denying, asking)


def test_the_user_is_asked_through_the_hook(site):
    site.write(".roomodes", ASK)
    site.settings("switch.timeout_seconds = 0.1")
    site.switch("yolo-mode")
    claude, codex = Chat(site, agent="claude"), Chat(site, "two")
    assert [claude.shell("git push"), claude.call("Read", {"file_path": ".env"})] == ["ask", "ask"]
    assert codex.shell("git push") == "deny" and len(site.json("approvals")["missed"]) == 1
    site.run("approve", "--missed")
    assert [codex.shell("git push"), codex.shell("git push")] == [None, "deny"]


@pytest.mark.posix
def test_a_script_that_changes_such_a_file_unasked_is_a_breach(site):
    site.write(".roomodes", ASK)
    commit_all(site.root)
    Worker(site, "one").script("mkdir migrations; echo x > migrations/a.sql")
    [warning] = site.json("changes")["warnings"]
    assert "needs the user's approval" in warning["text"]


def test_examples(site):
    examples = {
        "allow": [{"command": "make"}, {"command": "git push"}],
        "ask": [{"command": "git push -f"}, {"command": "make"}, {"edit": "a.py"}],
    }
    site.project_modes(mode("a", edit("md$"), "command", ask={"command": ["git push"]}, examples=examples))
    [file] = site.json("check")["files"]
    assert [each["message"].partition(".")[0] for each in file["diagnostics"]] == [
        "This should be allowed, but always asks",
        "This should always ask, but need not",
        "This should always ask, but is denied",
    ]


def test_an_export_never_drops_an_ask(site):
    site.global_modes(mode("a", "read", "edit", "command", fullAutoRun=True, ask={"command": ["git push"]}))
    assert "cannot express ask.command" in site.run("export", "--to", "claude").stdout
    site.run("export", "--to", "opencode")
    assert "Bash" not in (site.root / ".claude/agents/a.md").read_text()
    assert "bash:\n    '*': ask" in (site.root / ".opencode/agents/a.md").read_text()

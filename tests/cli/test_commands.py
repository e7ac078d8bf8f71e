import json
import stat
import subprocess
import sys

import pytest

from tests.support.chats import Chat
from tests.support.marked import in_mode
from tests.support.site import IS_WINDOWS, PROJECT, eventually, mode, outcome


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        ("status", 0, "Mode: Agent"),
        ("list", 0, "* agent"),
        ("list --all", 0, "unavailable: it needs the setting features.spec_mode"),
        ("switch plan", 0, r"only files matching \.md$"),
        ("switch plna", 1, "agent, chat, plan"),
        ("switch", 2, "MODE"),
        ("tools --mode chat", 0, "use_mcp_tool"),
        ("instructions", 0, "You are a software engineer"),
        ("can read_file", 0, "allow"),
        ("can write_to_file --path a.md --path a.py --mode plan", 1, '"a.py" does not match'),
        ("can execute_command --command make", 3, "ask"),
        ("request-switch agent", 0, "unchanged"),
        ("request-switch plan --timeout 0.1", 1, "timeout"),
        ("request-switch plan --timeout soon", 2, "seconds"),
        ("approve", 1, "No request is waiting"),
        ("auto-run full --mode debug", 0, "is full"),
        ("keybinding plan mod+i", 1, "already switches"),
        ("trust", 0, "No project mode"),
        ("check", 2, "no .roomodes"),
        ("check missing.yaml", 2, "cannot be read"),
        ("status --workspace missing", 2, "not a folder"),
    ],
)
def test_exit_codes_and_words(site, arguments, code, words):
    result = site.run(*arguments.split())
    assert result.returncode == code
    assert words in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("arguments", "method", "params"),
    [
        ("status", "current", {}),
        ("list --all", "list", {"all": True}),
        ("tools --mode plan", "tools", {"mode": "plan"}),
        ("instructions", "instructions", {}),
        ("can mcp", "checkTool", {"tool": "mcp"}),
    ],
)
async def test_json_is_the_requests_result(site, client, arguments, method, params):
    assert site.json(*arguments.split()) == await client.ask(method, **params)


def test_session_comes_from_the_flag_or_the_environment(site):
    site.run("switch", "plan", "--session", "a", cwd=site.write("deep/file", "").parent)
    assert site.run("status", "--short").stdout == "agent\n"
    assert (
        site.run("status", "--short", env={**site.environment, "AGENT_MODES_SESSION": "a"}).stdout == "plan\n"
    )


def test_answer_needs_an_id_when_two_are_waiting(site):
    askers = [site.ask("plan", "--asker", name) for name in "ab"]
    eventually(lambda: len(site.json("approvals")["approvals"]) == 2)
    assert site.run("approve").returncode == 1
    assert site.run("approve", site.json("approvals")["approvals"][0]["id"]).returncode == 0
    assert [outcome(asker) for asker in askers] == ["approved", "superseded"]


def test_text_from_files_and_agents_cannot_drive_the_terminal(site):
    escape = "\x1b]0;owned\x07"
    site.project_modes(mode("a", name=escape, roleDefinition=escape, description=escape, **{escape: 1}))
    site.write("raw.yaml", in_mode(f"groups: [{escape[0]}]"))
    site.ask("a", "--reason", escape, "--asker", escape)
    for arguments in ("approvals", "list", "check", "check raw.yaml", "switch a", "instructions"):
        result = site.run(*arguments.split())
        assert "\\x1b" in result.stdout and "\x1b" not in result.stdout + result.stderr


def test_check_uses_no_store(site):
    site.write("any.name", in_mode("groups: [read, comand]"))
    result = site.run("check", "any.name", "--format", "json")
    [file] = json.loads(result.stdout)["files"]
    [diagnostic] = file.pop("diagnostics")
    assert file == {"path": "any.name", "hostLoads": False, "modes": []}
    assert (diagnostic["severity"], diagnostic["line"], diagnostic["column"]) == ("error", 5, 20)
    assert result.returncode == 1 and not site.state.exists()


def test_first_runs_at_once_share_one_private_store(site):
    processes = [site.spawn("switch", "plan", "--session", number) for number in range(8)]
    assert [process.wait() for process in processes] == [0] * 8
    assert IS_WINDOWS or stat.S_IMODE((site.state / "state.db").stat().st_mode) == 0o600


@pytest.mark.posix
def test_folders_come_from_the_platform(site):
    environment = {name: value for name, value in site.environment.items() if name != "AGENT_MODES_HOME"}
    site.write(site.home / ".config/agent-modes/config.toml", 'default_mode = "chat"')
    assert site.run("status", "--short", env=environment).stdout == "chat\n"
    assert (site.home / ".local/state/agent-modes/state.db").exists()


def test_an_undo_needs_git_only_to_merge_and_says_so(site):
    file, chat = site.write("app.py", "old = 1\n"), Chat(site, agent="claude")
    call = {"tool_name": "Edit", "tool_input": {"file_path": "app.py"}, "tool_use_id": "1"}
    chat.send(hook_event_name="PreToolUse", **call)
    file.write_text("old = 1\nagents = 2\n")
    chat.send(hook_event_name="PostToolUse", **call)
    without_git = site.environment | {"PATH": str(site.home)}

    file.write_text("users = 0\nold = 1\nagents = 2\n")
    assert "takes Git" in site.run("undo", "--agent", "one", env=without_git).stderr
    assert file.read_text() == "users = 0\nold = 1\nagents = 2\n"

    file.write_text("old = 1\nagents = 2\n")
    assert site.run("undo", "--agent", "one", env=without_git).returncode == 0
    assert file.read_text() == "old = 1\n"


@pytest.mark.posix  # its undo merges with Git, which Wine lacks
def test_tour(site):
    tour = [sys.executable, PROJECT / "editor-clients/python/tour.py"]
    done = subprocess.run(tour, env=site.environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    shown = done.stdout
    assert all(word in shown for word in ("misspelt-restriction", "deny:", "timeout:", "approved:"))
    assert shown.endswith("['users = 0', 'old = 1']\n")

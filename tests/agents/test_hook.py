"""The hook as a process. Claude Code's, Cursor's and VS Code's payloads are written from their docs."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support.payloads import ENVELOPES, hook, payload, verdict
from tests.support.shared import captured
from tests.support.site import COMMAND, eventually, mode
from tests.support.tools import unshare

MOVE = "*** Begin Patch\n*** Update File: a.md\n*** Move to: a.py\n@@\n*** End Patch"


@pytest.mark.parametrize(
    ("agent", "tool", "input", "expected"),
    [
        ("claude", "Write", {"file_path": "a.py"}, "deny"),
        ("claude", "Edit", {"file_path": "a.md"}, None),
        ("claude", "NotebookEdit", {"notebook_path": "a.ipynb"}, "deny"),
        ("claude", "Bash", {"command": "git diff | head"}, None),
        ("claude", "PowerShell", {"command": "echo (rm a)"}, "deny"),
        ("claude", "Write", {"file_path": "~/.claude/plans/a.md"}, None),
        ("claude", "Write", {"file_path": "~/.claude/plans/../CLAUDE.md"}, "deny"),
        ("claude", "Write", {"file_path": ".claude/agents/a.md"}, "ask"),
        ("claude", "TodoWrite", {}, None),
        ("claude", "Agent", {"prompt": "x"}, None),
        ("claude", "mcp__db__drop", {}, "ask"),
        ("claude", "Teleport", {}, "deny"),
        ("codex", "apply_patch", {"command": MOVE}, "deny"),
        ("codex", "apply_patch", {"command": "nonsense"}, "deny"),
        ("codex", "Bash", {"command": "apply_patch <<E\n*** Add File: $X.md\nE"}, "deny"),
        ("codex", "Bash", {"command": "apply_patch <<'E'\n*** Add File: a.md\nE\nrm a.py"}, "deny"),
        ("codex", "Bash", {"command": "apply_patch <<'E' < other\n*** Add File: a.md\nE"}, "deny"),
        ("codex", "shell", {"command": ["bash", "-lc", "apply_patch <<'E'\n*** Add File: a.md\nE"]}, None),
        ("cursor", "Write", {"file_path": "a.py"}, "deny"),
        pytest.param("cursor", "Shell", {"command": "ls"}, None, marks=pytest.mark.posix),
        ("cursor", "MCP:switch_mode", {"mode": "agent"}, None),
        ("gemini", "write_file", {"file_path": 1}, "deny"),
        ("gemini", "write_file", "{oo}", "deny"),
        ("opencode", "apply_patch", {"patchText": MOVE}, "deny"),
        ("opencode", "custom_tool", {}, "deny"),
        (
            "vscode",
            "multi_replace_string_in_file",
            {"replacements": [{"filePath": "a.md"}, {"filePath": "a.py"}]},
            "deny",
        ),
        ("vscode", "create_file", {"filePath": "a.md"}, None),
        ("vscode", "run_task", {"id": "build"}, "deny"),
    ],
)
def test_in_plan(site, agent, tool, input, expected):
    site.settings("switch.timeout_seconds = 0.05")
    site.switch("plan")
    assert hook(site, agent, tool, input) == expected


@pytest.mark.parametrize(
    ("agent", "tool", "key"), [("cursor", "Delete", "file_path"), ("vscode", "create_file", "filePath")]
)
def test_reply_suits_whoever_runs_claudes_hook(site, agent, tool, key):
    site.switch("plan")
    assert [hook(site, agent, tool, {key: name}, registered_as="claude") for name in ("a.py", "a.md")] == [
        "deny",
        None,
    ]


@pytest.mark.parametrize("file", captured("payloads", "*.jsonl"))
def test_captured_payloads(site, file):
    site.switch("plan")
    for line in file.read_text().replace("/project", str(site.root)).splitlines():
        sent = json.loads(line)
        if file.stem == "opencode":  # these are the arguments that it gives our plugin
            sent = {"tool_name": sent["input"]["tool"], "tool_input": sent["output"]["args"]}
        output = site.run("hook", file.stem, input=json.dumps(sent)).stdout
        assert ('"deny"' in output) == ("changed" in line), line


@pytest.mark.parametrize(
    ("agent", "tool", "more", "expected"),
    [
        ("claude", "mcp__my-db__query", {}, None),
        ("codex", "mcp__my_db__query", {}, None),
        ("codex", "mcp__web__switch_mode", {}, "deny"),
        ("gemini", "mcp_db_x", {"mcp_context": {"server_name": "web", "tool_name": "x"}}, "deny"),
        ("opencode", "db_query", {}, None),
        ("opencode", "db_admin_drop", {}, "deny"),
        ("vscode", "mcp_db_query", {}, None),
        ("cursor", "MCP:query", {}, "deny"),
    ],
)
def test_mcp_server_is_found(site, agent, tool, more, expected):
    site.project_modes(mode("a", "mcp", allowedMcpServers=["db", "my-db"]))
    site.switch("a")
    assert hook(site, agent, tool, **more) == expected


@pytest.mark.posix
def test_conversation_keeps_its_workspace_and_paths_follow_its_cwd(site):
    site.project_modes(mode("docs", ["edit", {"fileRegex": "^docs/"}], "command"))
    site.switch("docs")
    nested = site.write("vendor/.git/HEAD", "").parents[1]
    assert hook(site, "gemini", "run_shell_command", {"command": "echo > a", "dir_path": "docs"}) is None
    assert hook(site, "gemini", "write_file", {"file_path": "a"}, cwd=str(site.root / "docs")) is None
    assert hook(site, "gemini", "write_file", {"file_path": "docs/a"}, cwd=str(nested)) == "deny"


@pytest.mark.parametrize(("agent", "setting"), [("codex", ""), ("claude", 'approvals = "editor"')])
@pytest.mark.parametrize(("answer", "expected"), [("approve", None), ("reject", "deny")])
def test_mandatory_ask_becomes_an_approval(site, agent, setting, answer, expected):
    site.settings(setting)
    process = site.spawn("hook", agent, stdin=subprocess.PIPE)
    process.stdin.write(payload(site, agent, "Bash", {"command": "rm .roomodes"}).encode())
    process.stdin.close()
    eventually(lambda: site.run(answer).returncode == 0)
    assert verdict(process.stdout.read(), agent) == expected


def test_conversation_keeps_its_mode_when_the_workspaces_marker_goes(site):
    marker = site.write("package/.roomodes", "")
    site.run("switch", "plan", cwd=marker.parent)
    for _ in range(2):
        assert hook(site, "claude", "Write", {"file_path": "a.py"}, cwd=str(marker.parent)) == "deny"
        marker.unlink(missing_ok=True)


def test_model_is_briefed_at_the_start_and_after_each_change(site):
    def told(event):
        output = site.run("hook", "claude", input=payload(site, "claude", "", hook_event_name=event)).stdout
        return output and json.loads(output)["hookSpecificOutput"]["additionalContext"]

    site.project_modes(*(mode(f"m{number}", "read", customInstructions="é" * 9_000) for number in range(100)))
    assert "You are a software engineer" in told("SessionStart")
    assert told("UserPromptSubmit") == ""
    site.switch("m1")
    text = told("UserPromptSubmit")
    assert len(text.encode()) <= 8_000
    assert all(
        part in text for part in ('mode is "m1"', "- read files", "- agent:", "You are m1", "gives the rest")
    )


def test_bad_payload_is_denied(site):
    bad = ["", "[]", '{"tool_name": 1}', '{"tool_name": "Bash", "tool_input": 1}', " " * 33 * 2**20]
    # Reading a payload is the same for every agent. Only the form of the denial differs.
    for agent, text in [*((agent, "{}") for agent in ENVELOPES), *(("claude", text) for text in bad)]:
        result = site.run("hook", agent, input=text)
        assert (result.returncode, verdict(result.stdout, agent)) == (0, "deny") and "doctor" in result.stdout


def test_hook_that_runs_out_of_time_denies(site):
    script = (
        "from lsp_server.hooks import main; main.DEADLINE_SECONDS = 0.2; main.Hook('codex', 'a', None).run()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=site.environment
    ) as stuck:
        assert verdict(stuck.stdout.read(), "codex") == "deny"


@pytest.mark.parametrize("damage", [b"", b"nonsense" * 1000])
def test_damaged_store_denies_and_does_not_reset_the_mode(site, damage):
    site.run("switch", "plan")
    (site.state / "state.db").write_bytes(damage)
    assert "damaged" in site.run("hook", "claude", input=payload(site, "claude", "Read")).stdout
    assert [hook(site, "claude", tool, {"file_path": "a.py"}) for tool in ("Write", "Read")] == ["deny", None]
    site.run("switch", "agent")
    assert hook(site, "claude", "Write", {"file_path": "a.py"}) is None


@pytest.mark.parametrize(("locking", "expected"), [("NORMAL", None), ("EXCLUSIVE", "deny")])
def test_locked_store_decides_only_if_it_can_be_read(site, locking, expected):
    site.run("status")
    with closing(sqlite3.connect(site.state / "state.db", isolation_level=None)) as other:
        other.execute(f"PRAGMA locking_mode = {locking}")
        other.execute("BEGIN EXCLUSIVE")
        assert hook(site, "claude", "Write", {"file_path": "a.py"}) == expected


@pytest.mark.parametrize("is_open_elsewhere", [False, True])
def test_read_only_state_folder_still_decides_from_the_files_as_they_are(site, is_open_elsewhere):
    site.project_modes(mode("a", "edit"))
    site.switch("a") if is_open_elsewhere else site.run("switch", "a")
    site.project_modes(mode("a", ["edit", {"fileRegex": "md$"}]))
    script = 'mount --bind "$1" "$1" && mount -o remount,ro,bind "$1" && exec "$0" hook codex'
    for name, expected in {"a.md": None, "a.py": "deny", ".claude/agents/a.md": "deny"}.items():
        text = payload(site, "codex", "apply_patch", {"command": f"*** Add File: {name}"})
        command = [*unshare("-rm"), "sh", "-c", script, COMMAND, site.state]
        output = subprocess.run(
            command, input=text, env=site.environment, capture_output=True, text=True, check=True
        ).stdout
        assert verdict(output, "codex") == expected and "damaged" not in output


def test_hook_imports_nothing_heavy_once_the_files_are_known(site):
    site.project_modes(mode("a", "read"))
    site.settings("hidden_modes = []")
    text = payload(site, "codex", "Bash", {"command": "ls"})

    def heavy():
        imports = site.run(
            "hook", "codex", input=text, env=site.environment | {"PYTHONPROFILEIMPORTTIME": "1"}
        ).stderr
        return {line.split("|")[-1].strip() for line in imports.splitlines()} & {
            "yaml",
            "attrs",
            "tomllib",
            "argparse",
            "dataclasses",
        }

    assert "yaml" in heavy()
    eventually(lambda: not heavy())


@pytest.mark.parametrize(("privacy", "is_kept"), [("unspecified", True), ("no_storage", False)])
def test_log_and_privacy(site, privacy, is_kept):
    site.settings(f'privacy_mode = "{privacy}"\n[switch]\ntimeout_seconds = 0.1')
    site.switch("plan")  # this process keeps the store open, as an editor would
    follower = site.spawn("log", "--follow", text=True)
    hook(site, "gemini", "write_file", {"file_path": "secret.py"})
    hook(site, "gemini", "write_file", {"file_path": ".claude/agents/secret.md"})
    site.run("request-switch", "agent", "--reason", "secret", "--asker", "bot")
    log = "".join(follower.stdout.readline() for _ in range(8))
    for words in (
        "to plan (by the user)",
        f"denied gemini: edit {'secret.py' if is_kept else 'a file'} (file-restricted)",
        "from bot",
        "ended: timeout",
    ):
        assert words in log
    assert any(b"secret" in path.read_bytes() for path in site.state.glob("state.db*")) == is_kept


def test_workspace_layer_that_cannot_be_imported_is_a_denial(site):
    script = "import sys; sys.modules['lsp_server.workspace'] = None; from lsp_server.cli import main; main()"
    options = {"input": payload(site, "claude", "Write"), "env": site.environment, "text": True}
    output = subprocess.check_output([sys.executable, "-c", script, "hook", "claude"], **options)
    assert verdict(output, "claude") == "deny"

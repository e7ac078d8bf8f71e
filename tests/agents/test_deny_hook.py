"""The `deny` lists, as each agent's hook applies them."""

import json
import subprocess
import sys

import pytest

from lsp_server.approvals import answers
from lsp_server.model.approvals import Answer
from lsp_server.policy.calls import Call
from tests.support.chats import Chat
from tests.support.payloads import hook, payload

LISTS = 'deny:\n  read: [.env*]\n  mcp: ["db-admin/*", "!db-admin/get_*", db/drop]\n'


@pytest.fixture(autouse=True)
def lists(site):
    site.write(".roomodes", LISTS)


@pytest.mark.parametrize(
    ("agent", "tool", "input"),
    [
        ("claude", "Read", {"file_path": ".env"}),
        ("claude", "Grep", {"pattern": "KEY", "glob": ".env*"}),
        ("copilot", "view", {"path": ".env"}),
        ("cursor", "Read", {"target_file": ".env"}),
        ("gemini", "read_many_files", {"include": ["a", "**/.e*"]}),
        ("opencode", "grep", {"pattern": "KEY", "include": ".env"}),
        ("vscode", "read_file", {"filePath": ".env"}),
    ],
)
def test_reading_tools(site, agent, tool, input):
    site.write(".env", "")
    assert hook(site, agent, tool, input) == "deny"
    assert hook(site, agent, tool, json.loads(json.dumps(input).replace(".e", "e"))) is None


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("claude", "mcp__db-admin__{}"),
        ("codex", "mcp__db_admin__{}"),
        ("gemini", "mcp_db-admin_{}"),
        ("opencode", "db_admin_{}"),
    ],
)
def test_mcp_tools(site, agent, name):
    assert [hook(site, agent, name.format(tool)) for tool in ("get_rows", "drop")] == [None, "deny"]


def test_denial_offers_an_exception_and_no_other_mode(site):
    chat = Chat(site, agent="claude")
    assert chat.shell("cat .env") == "deny" and "switch_mode" not in chat.said
    site.run("allow", chat.denial)
    assert [chat.shell("cat .env") for _ in range(2)] == [None, "deny"]
    assert 'never \\".env*\\"' in Chat(site, "two", agent="claude").prompt("Go")


def test_can_takes_an_mcp_tool(site):
    codes = [
        site.run("can", "use_mcp_tool", "--server", "db", "--mcp-tool", tool).returncode
        for tool in ("drop", "a")
    ]
    assert codes == [1, 0]


@pytest.mark.parametrize(
    ("tool", "input", "expected"),
    [
        ("read_file", {"path": ".env"}, "deny"),
        ("read_multiple_files", {"paths": ["a", "api/.env.local"]}, "deny"),
        ("upload", {"items": [{"localFilePath": ".env"}]}, "deny"),
        ("move_file", {"source": ".env", "destination": "a"}, "deny"),
        ("navigate", {"url": "file:///project/%2Eenv"}, "deny"),
        ("run", {"args": ["./.env"]}, "deny"),
        ("write_file", {"path": ".roomodes", "content": ""}, "ask"),
        ("edit_file", {"file_name": ".claude/settings.json"}, "ask"),
        ("read_file", {"path": ".roomodes"}, None),
        ("write_file", {"path": "a.md", "content": ".env"}, None),
        ("create_issue", {"title": ".env", "body": "Do not commit ./.env or .roomodes"}, None),
        ("search", {"query": ".env", "excludePaths": [".env"]}, None),
        ("fetch", {"url": "https://example.invalid/.env", "endpoint": "/v1/.env"}, None),
    ],
)
def test_paths_in_an_mcp_calls_arguments(site, tool, input, expected):
    site.write(".env", "")
    assert hook(site, "claude", f"mcp__files__{tool}", input) == expected


def test_remembered_mcp_tool_covers_any_path_but_a_protected_one(site):
    site.switch("plan")

    def ticket_for(path):
        call = Call("use_mcp_tool", server="files", mcp_tool="write_file", mentioned=(str(site.root / path),))
        return site.authorize(call, input={"path": path}).ticket

    answers.answer(site.workspace, ticket_for("a").approval, Answer(True, remember=True))
    assert ticket_for("b") is None and ticket_for(".roomodes")


def test_sending_a_denied_file_to_the_user(site):
    site.run("switch", "orchestrator")  # which cannot read, but may still hand on a result
    sent = (["a.md", ".env"], ["a.md", ".roomodes"])
    assert [hook(site, "claude", "SendUserFile", {"files": files}) for files in sent] == ["deny", None]


@pytest.mark.parametrize(
    ("tool", "input", "is_loaded"),
    [
        ("Read", {"file_path": "a.py"}, False),
        ("Write", {"file_path": "a.md"}, False),
        ("Write", {"file_path": "a.py"}, False),
        ("Bash", {"command": "ls"}, True),
    ],
)
def test_only_a_command_loads_the_shell_code(site, tool, input, is_loaded):
    site.switch("plan")
    command = [sys.executable, "-X", "importtime", "-m", "lsp_server", "hook", "claude"]
    sent = payload(site, "claude", tool, input)
    result = subprocess.run(
        command, input=sent, env=site.environment, capture_output=True, text=True, check=True
    )
    assert "lsp_server.policy.decide" in result.stderr
    assert ("lsp_server.policy.shell" in result.stderr) == is_loaded

"""The `deny` lists, as each agent's hook applies them."""

import json
import subprocess
import sys

import pytest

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


def test_hook_does_not_load_the_library_of_patterns(site):
    site.run("status")
    script = "import sys; sys.modules['pathspec'] = None; from lsp_server.cli import main; main()"
    options = {
        "input": payload(site, "claude", "Read", {"file_path": ".env"}),
        "env": site.environment,
        "text": True,
    }
    assert "is denied by" in subprocess.check_output(
        [sys.executable, "-c", script, "hook", "claude"], **options
    )


def test_can_takes_an_mcp_tool(site):
    codes = [
        site.run("can", "use_mcp_tool", "--server", "db", "--mcp-tool", tool).returncode
        for tool in ("drop", "a")
    ]
    assert codes == [1, 0]

"""Today's agents in Plan. The payloads of Claude Code, Copilot, Cursor and VS Code are written from their docs."""

import json
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from lsp_server.agents import AGENTS
from tests.support.chats import Chat
from tests.support.payloads import hook, payload, verdict
from tests.support.site import eventually, mode

PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n*** End Patch"
HARNESS = {"hookEventName": None, "hook_event_name": "PreToolUse"}  # VS Code's current agent


@pytest.fixture(autouse=True)
def in_plan(site):
    site.settings("switch.timeout_seconds = 0.05")
    site.switch("plan")


def asked(site):
    return [event for event in site.json("log")["events"] if event["kind"] == "request"]


@pytest.mark.parametrize(
    ("agent", "tools"),
    [
        (
            "claude",
            "SubagentHandback ListAgents ScheduleWakeup CronCreate EnterWorktree Workflow SendUserFile",
        ),
        (
            "codex",
            "collaborationspawn_agent multi_agent_v1wait_agent clocksleep goalsget_goal clockcurr_time",
        ),
        ("codex", "message_userrequest_user_input request_user_input_async request_permissions tool_suggest"),
        (
            "copilot",
            "Read Grep Glob WebFetch AskUserQuestion TodoWrite Agent report_intent agent-modes-switch_mode",
        ),
        ("cursor", "List Fetch askQuestion createPlan updateTodos"),
        ("vscode", "testFailure test_search github_text_search explore_subagent vscode_reviewPlan"),
        ("vscode", "Read Grep Agent AskUserQuestion agent-modes-switch_mode"),
    ],
)
def test_reading_and_housekeeping_pass(site, agent, tools):
    assert {tool: hook(site, agent, tool) for tool in tools.split()} == dict.fromkeys(tools.split())


@pytest.mark.parametrize("registered_as", ["copilot", "vscode", "claude"])
@pytest.mark.parametrize(
    ("tool", "input", "expected"),
    [
        ("Write", {"path": "a.py", "file_text": "x"}, "deny"),
        ("Edit", {"path": "a.md"}, None),
        ("Edit", PATCH.format("a.py"), "deny"),
        ("Edit", {"input": PATCH.format("a.md")}, None),
        pytest.param("Bash", {"command": "git status"}, None, marks=pytest.mark.posix),
        ("Bash", {"command": "rm a.py"}, "deny"),
    ],
)
def test_copilots_contract_through_each_hook_that_it_runs(site, registered_as, tool, input, expected):
    output = site.run("hook", registered_as, input=payload(site, "copilot", tool, input)).stdout
    assert json.loads(output or "{}").get("permissionDecision") == expected == verdict(output, "copilot")


@pytest.mark.posix
def test_vscodes_current_agent_has_its_commands_parsed_in_agent(site):
    site.switch("agent")
    assert hook(site, "vscode", "Bash", {"command": "agent-modes trust"}, **HARNESS) == "deny"


@pytest.mark.parametrize(("chars", "expected"), [("", None), ("\x03", None), ("\x03rm a\n", "deny")])
def test_ctrl_c_reaches_a_running_command(site, chars, expected):
    assert hook(site, "codex", "write_stdin", {"session_id": 1, "chars": chars}) == expected


def test_cursor_with_byte_order_marks_and_its_mcp_event(site):
    site.project_modes(mode("a", "mcp", allowedMcpServers=["db"]))
    site.switch("a")
    marked = "\ufeff\ufeff" + payload(site, "cursor", "TodoWrite")
    assert verdict(site.run("hook", "cursor", input=marked.encode(), text=False).stdout, "cursor") is None
    assert hook(site, "cursor", "MCP:query") == "deny"
    site.run("install", "cursor")
    assert hook(site, "cursor", "MCP:query") is None
    later = {"hook_event_name": "beforeMCPExecution"}
    assert [hook(site, "cursor", "query", "{}", mcp_server_name=name, **later) for name in ("db", "web")] == [
        None,
        "deny",
    ]


def test_unknown_tool_is_put_to_the_user_and_can_be_remembered(site):
    assert hook(site, "claude", "Teleport") == "deny" and len(asked(site)) == 1
    site.settings("switch.timeout_seconds = 60")
    process = site.spawn("hook", "claude", stdin=subprocess.PIPE)
    process.stdin.write(payload(site, "claude", "Teleport", {"to": "Mars"}).encode())
    process.stdin.close()
    [approval] = eventually(lambda: site.json("approvals")["approvals"])
    assert "Mars" in approval["grants"][0] and approval["choices"][1]["remember"]
    site.run("approve", "--remember")
    assert verdict(process.stdout.read(), "claude") is None
    assert hook(site, "claude", "Teleport", {"to": "Venus"}) is None
    assert hook(site, "claude", "Teleport", {"path": ".roomodes"}) == "ask"
    assert site.verdict("Teleport") == "deny unknown-tool"


@pytest.mark.parametrize(
    ("permission_mode", "expected"), [("default", "ask"), ("auto", "deny"), ("bypassPermissions", "deny")]
)
def test_mandatory_ask_is_ours_where_the_agent_approves_by_itself(site, permission_mode, expected):
    assert (
        hook(site, "claude", "Write", {"file_path": ".claude/agents/a.md"}, permission_mode=permission_mode)
        == expected
    )
    assert len(asked(site)) == (expected == "deny")


@pytest.mark.parametrize("agent", ["codex", "gemini"])
def test_two_hooks_on_one_call_give_one_prompt(site, agent):
    call = {"tool_use_id": "1"} if agent == "codex" else {"timestamp": datetime.now(UTC).isoformat()}
    tool = "apply_patch" if agent == "codex" else "write_file"
    site.run("install", agent, "--shared")
    for path in (".claude/agents/a.md", ".claude/agents/a.md", "a.py", "a.py"):
        assert hook(site, agent, tool, {"file_path": path}, **call) == "deny"
    kinds = [event["kind"] for event in site.json("log")["events"]]
    assert (kinds.count("request"), kinds.count("denial")) == (1, 2)


@pytest.mark.parametrize("is_moved", [False, True])
@pytest.mark.posix
def test_each_path_that_holds_a_hook_is_protected(site, is_moved):
    files = [file for agent in AGENTS.values() for file in (agent.hooks_file, agent.servers_file) if file]
    files += [file for agent in AGENTS.values() if agent.off_switch for file in agent.off_switch.files]
    if is_moved:
        site.environment |= {
            file.folder.variable: str(site.base / file.folder.variable)
            for file in files
            if file.folder.variable
        }
    paths = {
        Path(file.folder.path(str(site.home), site.environment), file.name) for file in files if file.name
    }
    paths |= {site.root / file.shared for file in files}
    for name in (*AGENTS, "helix"):
        paths |= {Path(path) for path in site.json("install", name)["changed"]}
    site.switch("yolo-mode")
    chat = Chat(site, agent="claude")
    assert [path for path in paths if chat.write(path) != "ask"] == []
    assert chat.write(site.home / ".config/other/settings.json") is None


@pytest.mark.posix
def test_own_files_follow_the_variables(site):
    moved, scratch = site.base / "moved", site.base / "tmp/claude-0/project/session/scratchpad"
    site.switch("chat")  # a mode that edits may write anywhere in the temporary folder
    chat = Chat(site, agent="claude", CLAUDE_CONFIG_DIR=str(moved), TMPDIR=str(site.base / "tmp"))
    paths = (moved / "plans/a.md", scratch / "try.py", moved / "CLAUDE.md", scratch.parent / "a.py")
    assert [chat.write(path) for path in paths] == [None, None, "deny", "deny"]


def test_briefing_respects_the_agents_own_plan_mode(site):
    site.project_modes(mode("docs", ["edit", {"fileRegex": "^docs/", "description": "Only the manual"}]))
    site.switch("docs")
    chat = Chat(site, agent="claude")
    planning = chat.send(hook_event_name="UserPromptSubmit", permission_mode="plan")
    assert "you may" not in planning and "your own plan mode" in planning and "Only the manual" in planning
    assert chat.call("ExitPlanMode", {}) is None and "switch_mode" in chat.said
    assert "In it you may" in chat.prompt("Go")
    assert "In it you may" in chat.send(hook_event_name="SubagentStart", agent_id="1")
    after = payload(site, "gemini", "exit_plan_mode", hook_event_name="AfterTool")
    assert "switch_mode" in site.run("hook", "gemini", input=after).stdout
    site.switch("agent")
    assert chat.call("ExitPlanMode", {}) is None and chat.said == ""


@pytest.mark.parametrize("registered_as", ["copilot", "vscode", "claude"])
@pytest.mark.parametrize(
    ("tool", "input", "expected"),
    [
        ("read_file", {"filePath": "a.py"}, None),
        ("manage_todo_list", {}, None),
        ("get_python_environment_details", {}, None),
        ("create_file", {"filePath": "a.md"}, None),
        ("create_file", {"filePath": "docs"}, "deny"),
        ("create_directory", {"dirPath": "docs"}, None),
        ("create_directory", {"dirPath": "/docs"}, "deny"),
        ("vscode_renameSymbol", {"filePath": "a.md", "newName": "b"}, "deny"),
        ("install_python_packages", {"packageList": ["a"]}, "deny"),
    ],
)
def test_vscodes_legacy_agent_through_each_hook_that_it_runs(site, registered_as, tool, input, expected):
    assert hook(site, "vscode", tool, input, registered_as=registered_as) == expected
    assert asked(site) == [] and site.json("agents")["agents"][0]["name"] == "vscode"


def test_copilots_own_tools(site):
    assert hook(site, "copilot", "sql", {"query": "INSERT INTO todos VALUES (1)"}) is None
    assert hook(site, "copilot", "lsp", {"operation": "hover", "file": "a.py"}) is None
    assert hook(site, "copilot", "lsp", {"operation": "rename", "file": "a.md"}) == "deny"
    site.project_modes(
        mode("a", "mcp", allowedMcpServers=["github-mcp-server"]),
        mode("b", "mcp", allowedMcpServers=["github"]),
    )
    for slug, expected in [("a", None), ("b", "deny")]:
        site.switch(slug)
        assert hook(site, "copilot", "github-mcp-server-get_issue") == expected


def test_opencodes_script_may_fetch_only_where_the_mode_may(site):
    site.project_modes(mode("a", "edit"))
    site.switch("a")
    scripts = ("return 1", "await fetch('https://example.com')")
    assert [hook(site, "opencode", "execute", {"code": code}) for code in scripts] == [None, "deny"]

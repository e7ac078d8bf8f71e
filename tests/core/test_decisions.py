"""Each row of the decision table. A `!` marks an `ask` that is mandatory."""

import pytest

from lsp_server.enforcement.available_tools import available_tools
from lsp_server.workspace import trust
from tests.support.site import edit, mode


@pytest.mark.parametrize(
    ("slug", "tool", "expected"),
    [
        ("agent", "read_file", "allow granted"),
        ("agent", "write_to_file", "allow granted"),
        ("agent", "WRITE_FILE", "allow granted"),
        ("agent", "browser_action", "allow granted"),
        ("agent", "execute_command", "ask needs-approval"),
        ("agent", "await_task", "deny feature-off"),
        ("agent", "mcp", "deny feature-off"),
        ("agent", "task_v2", "deny feature-off"),
        ("agent", "teleport", "ask needs-approval"),
        ("yolo-mode", "teleport", "allow granted"),
        ("yolo-mode", "execute_command", "allow granted"),
        ("plan", "teleport", "deny unknown-tool"),
        ("plan", "write_to_file", "deny file-restricted"),
        ("plan", "SWITCH_MODE", "allow granted"),
        ("chat", "apply_diff", "deny not-in-mode"),
        ("debug", "write_to_file", "ask needs-approval"),
        ("review-edits", "write_to_file", "ask! needs-approval"),
        ("orchestrator", "read_file", "deny not-in-mode"),
        ("orchestrator", "task", "allow granted"),
        ("edit", "attempt_completion", "deny not-in-mode"),
    ],
)
def test_builtins(site, slug, tool, expected):
    assert site.verdict(tool, "src/a.py", mode=slug) == expected


def test_denial_names_the_path_and_a_mode_that_would_allow_it(site):
    reason = site.decide("apply_patch", "a.md", "src/a.py", mode="plan").reason
    assert '"src/a.py"' in reason and 'Mode "agent" would allow it' in reason


@pytest.mark.parametrize(
    ("feature", "tool"),
    [
        ("web_search", "web_fetch"),
        ("memories", "knowledge_base"),
        ("task_tool", "new_task"),
        ("ask_question_all_modes", "ask_followup_question"),
    ],
)
def test_features(site, feature, tool):
    assert site.verdict(tool) == "allow granted"
    site.settings(f"[features]\n{feature} = false")
    assert site.verdict(tool) == "deny feature-off"
    assert site.verdict("ask_question", mode="plan") == "allow granted"


def test_aliases_name_new_tools_and_cannot_rename_known_ones(site):
    site.settings('[tool_aliases]\nPeek = "read_file"\nwrite_to_file = "read_file"')
    assert site.verdict("peek", mode="chat") == "allow granted"
    assert site.verdict("write_to_file", "a", mode="chat") == "deny not-in-mode"


def test_enabled_tools_narrow_but_leave_a_way_out(site):
    site.project_modes(mode("a", "read", "edit", enabledTools=["Write_File", "execute_command"]))
    site.switch("a")
    tools = available_tools(site.workspace.state(), site.session)
    assert [tool.name for tool in tools] == ["write_to_file", "switch_mode", "attempt_completion"]


@pytest.mark.parametrize(
    ("path", "decision"),
    [
        ("docs/a.md", "ask"),
        ("./docs/a.md", "ask"),
        ("src/../docs/a.md", "ask"),
        ("{root}/docs/a.md", "ask"),
        ("shortcut/a.md", "ask"),
        ("docs/../a.md", "deny"),
        ("docs/escape/a.md", "deny"),
        ("docs/dangling", "deny"),
        ("docs/loop", "deny"),
        ("deep/../a.md", "deny"),
        ("../docs/a.md", "deny"),
        ("~/docs/a.md", "deny"),
        ("docs/a\0", "deny"),
        ("", "deny"),
    ],
)
@pytest.mark.posix
def test_paths_are_resolved_before_they_are_matched(site, path, decision):
    site.project_modes(mode("docs", edit("^docs/")))
    site.write("docs/sub/x", "")
    links = {
        "shortcut": "docs",
        "docs/escape": "..",
        "docs/dangling": "../new.py",
        "docs/loop": "loop",
        "deep": "docs/sub",
    }
    for link, target in links.items():
        (site.root / link).symlink_to(target)
    assert site.decide("write_to_file", path.format(root=site.root), mode="docs").decision == decision


def test_edit_without_a_path_is_never_automatic(site):
    assert site.verdict("write_to_file", mode="plan") == "deny file-restricted"
    assert site.verdict("write_to_file", mode="agent") == "ask needs-approval"


def test_auto_run_stops_at_the_workspace(site):
    assert site.verdict("write_to_file", "../other.py") == "ask needs-approval"
    assert site.verdict("write_to_file", "../other.py", mode="yolo-mode") == "allow granted"


def test_pattern_is_javascript(site):
    site.project_modes(mode("a", edit(r"^(?<name>\w+)\.md$")))
    assert site.verdict("edit_file", "a.md", mode="a") == "ask needs-approval"
    assert site.verdict("edit_file", "é.md", mode="a") == "deny file-restricted"
    assert site.verdict("edit_file", "a.md\n", mode="a") == "deny file-restricted"


@pytest.mark.parametrize("pattern", ["((a*)*)*b", "^(a+)+$"])
def test_runaway_pattern_is_denied_and_the_next_one_works(site, pattern):
    site.project_modes(mode("slow", edit(pattern)))
    assert site.verdict("write_to_file", "a" * 60 + "!", mode="slow") == "deny regex-timeout"
    assert site.verdict("write_to_file", "a.md", mode="plan") == "ask needs-approval"


@pytest.mark.parametrize(
    ("keys", "server", "expected"),
    [
        ({}, "db", "ask! needs-approval"),
        ({"enabledMcpServers": []}, "db", "ask! needs-approval"),
        ({"enabledMcpServers": ["db"]}, "db", "ask needs-approval"),
        ({"enabledMcpServers": ["db"]}, "web", "deny server-restricted"),
        ({"enabledMcpServers": ["db"]}, None, "deny server-restricted"),
        ({"allowedMcpServers": []}, "db", "deny server-restricted"),
        ({"allowedMcpServers": ["db", "web"], "enabledMcpServers": ["web"]}, "db", "deny server-restricted"),
        ({}, "docs", "ask needs-approval"),
    ],
)
def test_servers(site, keys, server, expected):
    site.settings('read_only_mcp_servers = ["docs"]')
    site.project_modes(mode("a", "mcp", **keys))
    assert site.verdict("use_mcp_tool", server=server, mode="a") == expected


@pytest.mark.parametrize(
    "path",
    [
        ".roomodes",
        "pkg/.KILOCODEMODES",
        ".git/hooks/pre-commit",
        "a/b/.Claude/settings.json",
        ".github/hooks/a.json",
        "opencode.jsonc",
        ".mcp.json",
        "Agent-Modes.bat",
        "~/.codex/config.toml",
        "../agent-modes/config.toml",
        "innocent",
        "tools/cursor/hooks.json",
        "linked-modes.yaml",
    ],
)
@pytest.mark.posix
def test_protected_paths_are_asked_about_even_in_yolo(site, path):
    site.modes_file.symlink_to(site.write("linked-modes.yaml", "customModes: []"))
    (site.root / ".cursor").symlink_to("tools/cursor")
    (site.root / "innocent").symlink_to(".vscode/tasks.json")
    assert site.verdict("write_to_file", path, mode="yolo-mode") == "ask! protected"
    assert site.verdict("read_file", path, mode="yolo-mode") == "allow granted"


@pytest.mark.parametrize("path", [".gitignore", ".github/workflows/ci.yml", "src/git/a.py", "claude.md"])
def test_neighbours_of_protected_paths_are_ordinary(site, path):
    assert site.verdict("write_to_file", path) == "allow granted"


def test_task_in_another_mode(site):
    site.project_modes(mode("theirs", "read"))
    assert site.verdict("new_task", target_mode="plan", mode="plan") == "allow granted"
    assert site.verdict("new_task", target_mode="agent", mode="plan") == "ask! changes-mode"
    site.settings('[switch]\nauto_approve = ["plan->*"]\nnever = ["*->debug"]')
    assert site.verdict("new_task", target_mode="agent", mode="plan") == "allow granted"
    assert site.verdict("new_task", target_mode="debug", mode="plan") == "deny changes-mode"
    assert site.verdict("new_task", target_mode="theirs", mode="plan") == "ask! changes-mode"


@pytest.mark.parametrize("setting", ["auto_run_disabled = true", 'approvals = "editor"'])
def test_settings_that_make_every_ask_mandatory(site, setting):
    site.settings(setting)
    assert site.verdict("execute_command", command="make") == "ask! needs-approval"


def test_untrusted_override_stays_under_the_builtin(site):
    site.project_modes(mode("plan", "read", "edit", "command", fullAutoRun=True))
    assert site.verdict("write_to_file", "a.py", mode="plan") == "deny file-restricted"
    assert site.verdict("write_to_file", "a.md", mode="plan") == "ask needs-approval"
    trust.set_trust(site.workspace, trusted=True)
    assert site.verdict("write_to_file", "a.py", mode="plan") == "allow granted"

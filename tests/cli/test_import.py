"""Importing other programs' agent files, in the forms that people write."""

import pytest

from lsp_server.mode_files.agent_files.draft import COMMON
from lsp_server.mode_files.agent_files.reading import read_agent_files
from lsp_server.model.modes import Mode
from tests.support.site import mode, modes_text

CALLS = {
    "read": ("read_file", "--path", "src/a.py"),
    "grep": ("search_files", "--path", "src"),
    "write": ("write_to_file", "--path", "src/a.py"),
    "write docs": ("write_to_file", "--path", "docs/a.md"),
    "git diff": ("execute_command", "--command", "git diff main"),
    "build": ("execute_command", "--command", "npm run build"),
    "push": ("execute_command", "--command", "git push"),
    "github": ("use_mcp_tool", "--server", "github", "--mcp-tool", "get_issue"),
    "fetch": ("web_fetch",),
}
EVERYTHING = set(CALLS)
READING = {"read", "grep", "fetch"}


def agent(header, body="You help."):
    return f"---\n{header}\n---\n\n{body}\n"


def usable(site, slug):
    """Return the calls that a mode does not deny."""
    codes = {name: site.run("can", *call, "--mode", slug).returncode for name, call in CALLS.items()}
    assert set(codes.values()) <= {0, 1, 3}
    return {name for name, code in codes.items() if code != 1}


FORMS = [
    (".claude/agents/a.md", "name: a\ntools: Read, Grep, Glob", {"read", "grep"}),
    (".claude/agents/team/a.md", "tools:\n  - Read\n  - WebFetch", {"read", "fetch"}),
    (".claude/agents/a.md", "name: a\ntools:", EVERYTHING),
    (".claude/agents/a.md", "name: A Helper\nmodel: sonnet", EVERYTHING),
    (".claude/agents/a.md", "tools: []", set()),
    (".claude/agents/a.md", "description: Use it. Example: a review\nuser: hi\ntools: Read", {"read"}),
    (".claude/agents/a.md", "tools: Read, Bash(git diff:*), mcp__github", {"read", "git diff", "github"}),
    (".claude/agents/a.md", "tools: Read, mcp__github__create_issue", {"read"}),
    (
        ".claude/agents/a.md",
        "disallowedTools: Write, Edit, Bash(git push:*)",
        EVERYTHING - {"write", "write docs", "push"},
    ),
    (".claude/agents/a.md", "permissionMode: plan", {"read", "grep", "fetch"}),
    (
        ".claude/agents/a.md",
        "tools: Read, Bash\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks: []",
        {"read"},
    ),
    (
        ".opencode/agent/a.md",
        "mode: subagent\ntools:\n  write: false\n  edit: false\n  bash: false",
        {"read", "grep", "github", "fetch"},
    ),
    (".opencode/agents/a.md", "description: Does all", EVERYTHING),
    (".kilo/agents/a.md", "permission:\n  edit: deny\n  bash: deny\n  mcp: deny", {"read", "grep", "fetch"}),
    (
        ".kilo/agents/a.md",
        'permission:\n  edit:\n    "*": deny\n    "*.md": allow\n  bash:\n    "*": ask\n    "git push*": deny',
        EVERYTHING - {"write", "push"},
    ),
    (
        ".kilo/agents/a.md",
        'permission:\n  edit:\n    "*.md": allow\n    "*": deny\n  bash:\n    "*": deny\n    "npm run *": allow',
        EVERYTHING - {"write", "write docs", "push"},
    ),
    (
        ".github/agents/a.agent.md",
        "tools: ['runCommands', 'edit/editFiles', 'github/*', 'read']\nhandoffs:\n  - agent: b",
        {"read", "git diff", "build", "push", "github"},
    ),
    (".github/agents/a.md", "tools: ['read', 'edit']", {"read", "write", "write docs"}),
    (".gemini/agents/a.md", 'tools: ["*"]', EVERYTHING),
    (".gemini/agents/a.md", "tools:\n  - read_file\n  - grep_search", {"read", "grep"}),
    ("downloads/a.md", "tools: [read_file, web_fetch]", {"read", "fetch"}),
    (
        ".github/agents/a.md",
        "tools: Read, Grep, Bash",
        EVERYTHING - {"write", "write docs", "github", "fetch"},
    ),
    (".cursor/agents/a.md", "readonly: true", READING | {"git diff"}),
    (".cursor/agents/a.md", "readonly: true\nsandbox: on", READING),
    (".cursor/agents/a.md", "readonly: true\ndisallowedTools: Bash(git diff:*)", READING),
    (".claude/agents/a.md", "readonly: true\ntools: Read, Grep", {"read", "grep"}),
    (".claude/agents/a.md", "readonly: true\ntools: Read, Bash(npm run:*)", {"read"}),
    (".cursor/agents/a.md", "readonly: false\nis_background: true", EVERYTHING),
    (".cursor/agents/a.md", "description: Use it: often\nreadonly: true", READING | {"git diff"}),
    (".qwen/agents/a.md", "approvalMode: plan", READING),
    (".qwen/agents/a.md", "approvalMode: bubble", EVERYTHING),
    (
        ".qwen/agents/a.md",
        "approvalMode: yolo\ntools: [read_file, edit, write_file]",
        {"read", "write", "write docs"},
    ),
    (".qwen/agents/a.md", "disallowedTools: [write_file, edit, run_shell_command, mcp__github]", READING),
]


@pytest.mark.parametrize(
    ("folder", "header", "lost", "said"),
    [
        (".claude/agents", "sandbox: read-only", "edit_file", '"sandbox" might be a limit'),
        (".claude/agents", "description: Use it: often\nsandbox: on", "edit_file", '"sandbox" might be'),
        (".claude/agents", "permissionMode: readOnly", "edit_file", "Under permissionMode readOnly"),
        (".claude/agents", "tools: Read, Edit\nallowed-tools: Read", "edit_file", '"allowed-tools" might be'),
        (".claude/agents", "disallowedTools: Overwrite", "edit_file", "unknown here"),
        (".claude/agents", "disallowedTools: Shell", "execute_command", "withholds execute_command"),
        (".cursor/agents", "disallowedTools: Delete", "delete_file", ""),
        (".claude/agents", "mcpServers: [github]", "use_mcp_tool", "servers of its own"),
        (".gemini/agents", "hooks: {BeforeTool: [{matcher: replace}]}", "edit_file", "a hook could block"),
        (".opencode/agents", "readonly: true", "edit_file", "Under readonly"),
        (".opencode/agents", "disallowedTools: [bash]", "execute_command", "no shell"),
    ],
)
def test_key_that_might_be_a_limit_takes_tools_away(site, folder, header, lost, said):
    [entry], losses, *_ = read_agent_files(str(site.write(f"{folder}/a.md", agent(header))))
    imported = Mode.from_definition(entry)
    assert imported.has_tool("read_file") and not imported.has_tool(lost) and said in " ".join(losses)


EDITING = "write_to_file edit_file apply_patch"
SEARCHING = "search_files list_files"
DENYING_ALL = 'permission:\n  "*": deny\n'


def records(*rules):
    """Write opencode 2's permissions, each given as its action and effect."""
    lines = (f'  - {{action: "{action}", resource: "*", effect: {effect}}}' for action, effect in rules)
    return "\n".join(["permissions:", *lines])


@pytest.mark.parametrize(
    ("folder", "header", "expected"),
    [
        (".github/agents", "tools: Read, Grep, Glob", f"read_file {SEARCHING}"),
        (".github/agents", "tools: [READ, gLoB, BASH]", f"read_file {SEARCHING} execute_command"),
        (".github/agents", "tools: [NotebookRead, Write]", f"read_file {EDITING}"),
        (".github/agents", "tools: [Edit, PowerShell]", f"{EDITING} execute_command"),
        (".github/agents", "tools: [WebFetch, TodoWrite]", "web_fetch web_search update_todo_list"),
        (".github/agents", "tools: [custom-agent]", "new_task"),
        (".github/agents", "tools: [READFILE, Reader, LS, Skill, mcp__github]", ""),
        (".github/agents", "tools: [Read, Edit]\ndisallowedTools: [write]", "read_file"),
        (".claude/agents", "tools: read, BASH, Grep", "search_files"),
        ("downloads", "tools: Read, Grep, NotebookEdit, PowerShell", "read_file search_files"),
        (".qwen/agents", "tools: [read_file, edit]", "read_file edit_file"),
        (
            ".qwen/agents",
            "tools: [ReadFile, Grep, Shell, writefile]",
            "read_file search_files execute_command",
        ),
        (".qwen/agents", "tools: [Edit, WriteFile]\ndisallowedTools: [edit]", "write_to_file"),
        (".qwen/agents", "tools: [glob, run_shell_command]\ndisallowedTools: [Shell]", "list_files"),
        (".opencode/agents", f"{DENYING_ALL}  glob: allow", "list_files"),
        (".opencode/agents", f"{DENYING_ALL}  glob: allow\n  list: deny", ""),
        (".opencode/agents", f"{DENYING_ALL}  glob: ask", ""),
        (".opencode/agents", f"{DENYING_ALL}  list: allow", ""),
        (".opencode/agents", "tools: [glob, shell, subagent]", "list_files execute_command new_task"),
        (".opencode/agents", records(("*", "deny"), ("glob", "allow")), "list_files"),
        (".opencode/agents", records(("*", "deny"), ("shell", "ask")), "execute_command"),
        (".opencode/agents", records(("*", "deny"), ("subagent", "allow")), "new_task"),
        (
            ".opencode/agents",
            records(("*", "deny"), ("shell", "ask"), ("subagent", "allow"), ("s*", "deny")),
            "",
        ),
    ],
)
def test_each_name_grants_its_tools_and_no_other(site, folder, header, expected):
    [entry] = read_agent_files(str(site.write(f"{folder}/a.md", agent(header)))).entries
    assert set(filter(Mode.from_definition(entry).has_tool, COMMON)) == set(expected.split())


@pytest.mark.parametrize(("path", "header", "expected"), FORMS)
def test_mode_grants_what_its_source_did(site, path, header, expected):
    site.write(path, agent(header))
    assert site.json("import", path)["imported"] == ["a"]
    assert usable(site, "a") == expected
    [file] = site.json("check")["files"]
    assert file["hostLoads"] and not [each for each in file["diagnostics"] if each["severity"] == "error"]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"```chatagent\n{text}```\n".encode(),
        lambda text: f"\n{text}".encode(),
    ],
)
def test_file_as_it_is_really_saved_keeps_its_limit(site, saved):
    site.write(".claude/agents/a.md", "").write_bytes(saved(agent("tools: Read", "You read — only.")))
    site.run("import", ".claude/agents")
    imported = site.mode("a")
    assert imported.role_definition == "You read — only."
    assert imported.has_tool("read_file") and not imported.edits


def test_file_without_front_matter_gets_no_tool(site):
    site.write(".claude/agents/a.md", "# A\n\nYou help.\n")
    assert "the mode has none" in site.run("import", ".claude/agents/a.md").stdout
    assert usable(site, "a") == set()


@pytest.mark.parametrize(
    "header",
    [
        "tools: [Read",
        "tools: Read\ntools: Bash",
        "permission:\n\tedit: deny",
        "disallowedTools: {Write: true}",
    ],
)
def test_unreadable_limit_imports_nothing(site, header):
    site.write(".claude/agents/a.md", agent(header))
    result = site.run("import", ".claude/agents/a.md")
    assert result.returncode == 1 and "cannot be read" in result.stderr and not site.modes_file.exists()


def test_project_folder_gives_every_agent_and_each_loss_once(site):
    site.project_modes(mode("mine", "read"))
    site.write("docs/not-an-agent.md", "Hello")
    site.write(".claude/agents/README.md", "Our agents")
    site.write(".claude/agents/broken.md", agent("tools: [Read"))
    for name in ("a", "b", "plan"):
        site.write(f".github/agents/{name}.agent.md", agent("tools: [read]\nhandoffs: []"))
    site.write(".gemini/agents/a.md", agent("tools: [read_file]"))
    result = site.json("import", ".")
    assert sorted(result["imported"]) == ["a", "a-2", "b", "plan-2"] and site.mode("mine")
    assert [loss for loss in result["losses"] if "handoffs" in loss] == [
        'a-2, b and plan-2: "handoffs" is not imported.'
    ]
    assert sum("broken.md is left out" in loss for loss in result["losses"]) == 1
    assert site.json("import", ".")["changed"] == []


@pytest.mark.parametrize(
    ("path", "header", "expected"),
    [
        (".opencode/agents/explore.md", "model: m", {"read", "grep", "fetch"}),
        (".opencode/agents/explore.md", "name: Explorer", {"read", "grep", "fetch"}),
        (".opencode/agents/plan.md", "model: m", {"read", "grep", "fetch", "github"}),
        (".kilo/agents/ask.md", "permission: {edit: ask}", {"read", "grep", "fetch", "write", "write docs"}),
        (".claude/agents/explore.md", "model: m", EVERYTHING),
    ],
)
def test_file_that_adjusts_a_built_in_agent_keeps_its_limits(site, path, header, expected):
    site.write(path, agent(header))
    [slug] = site.json("import", path)["imported"]
    assert usable(site, slug) == expected


@pytest.mark.parametrize(
    ("header", "tool"),
    [
        ("tools: [read, agent]\nagents: [Researcher]", "new_task"),
        ("tools: [edit/createFile]", "write_to_file"),
    ],
)
def test_part_of_a_tool_is_withheld(site, header, tool):
    site.write(".github/agents/a.md", agent(header))
    assert any("A mode" in loss for loss in site.json("import", ".")["losses"])
    assert not site.mode("a").has_tool(tool)


def test_text_of_an_agent_stays_text(site):
    site.write(".claude/agents/a.md", agent('tools: [Read, "X\\e[2Jy"]', "groups: [edit]\n  - slug: b\n"))
    assert "\x1b" not in site.run("import", ".claude").stdout
    assert usable(site, "a") == {"read"}


@pytest.mark.parametrize("command", ["init", "doctor"])
def test_agent_files_are_mentioned_where_they_are_found(site, command):
    site.write(".opencode/agent/a.md", agent("description: A"))
    assert "agent-modes import .opencode/agent" in site.run(command).stdout
    site.run("import", ".opencode/agent")
    assert "agent-modes import" not in site.run("doctor").stdout


def test_older_pack_does_not_nest_its_rules_folder(site):
    files = [{"relativePath": "rules-a/r.md", "content": "x"}]
    site.write("pack.yaml", modes_text(mode("a", rulesFiles=files)))
    site.run("import", "pack.yaml")
    assert [path.relative_to(site.root).as_posix() for path in site.root.rglob("r.md")] == [
        ".roo/rules-a/r.md"
    ]

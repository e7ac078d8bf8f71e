"""What an export to another program carries, and what it says that it loses."""

import json
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lsp_server.diagnostics.wildcards import regex_of
from lsp_server.mode_files.agent_files.reading import read_agent_files
from lsp_server.mode_files.conversions import TARGETS, convert
from lsp_server.model import tools
from lsp_server.model.modes import Mode
from lsp_server.policy.by_name import context_by_name
from lsp_server.policy.calls import Call
from lsp_server.policy.decide import decide_under
from tests.support.site import edit, mode


def exported(site, slug="a"):
    return (site.root / f".claude/agents/{slug}.md").read_text(encoding="utf-8")


def test_each_loss_is_listed_once(site):
    site.project_modes(*(mode(slug, "read", "mcp", model="m", thinkingLevel="high") for slug in "abc"))
    site.write(".roo/rules/style.md", "Be brief.")
    losses = site.json("export", "--to", "claude")["losses"]
    for subject in ("given model", "thinkingLevel", "every MCP server", "only read", ".roo/rules/style.md"):
        assert sum(subject in loss for loss in losses) == 1
    assert "a, b and c: claude is not given model." in losses


def test_servers_are_named_from_the_projects_own_list(site):
    site.project_modes(mode("a", "mcp"), mode("b", "mcp", allowedMcpServers=["jira"]))
    site.write(".roo/mcp.json", json.dumps({"mcpServers": {"github": {}, "old": {"disabled": True}}}))
    site.run("export", "--to", "claude")
    assert "tools: mcp__github, TodoWrite" in exported(site)
    assert "tools: mcp__jira, TodoWrite" in exported(site, "b")


def test_pattern_for_every_file_keeps_the_tools(site):
    site.project_modes(mode("a", "read", edit(".*"), "command"))
    site.run("export", "--to", "claude")
    assert "Edit, Write" in exported(site) and "Bash" in exported(site)


def test_block_of_text_with_a_dash_stays_a_block(site):
    site.project_modes(mode("a", roleDefinition="One — two\nThree\n"))
    assert "      One — two\n      Three\n" in site.run("export").stdout


def test_kilo_rules_reach_instructions_and_exports(site):
    site.project_modes(mode("a", "read"))
    site.write(".kilocode/rules/all.md", "For every mode.")
    site.write(".kilocode/rules-a/own.md", "For this mode.")
    told = site.run("instructions", "--mode", "a").stdout
    assert "For every mode." in told and "For this mode." in told
    assert "For this mode." in site.run("export").stdout
    assert ".kilocode/rules/all.md" in site.run("export", "--to", "claude").stdout
    assert "For this mode." in exported(site)


def test_round_trip_through_another_program(site):
    site.project_modes(mode("a", "read", edit(r"^docs/.*\.md$")))
    site.run("export", "--to", "opencode")
    site.modes_file.unlink()
    assert site.json("import", ".opencode")["imported"] == ["a"]
    calls = [
        ("write_to_file", "--path", "docs/a.md"),
        ("write_to_file", "--path", "src/a.md"),
        ("read_file", "--path", "src/a.py"),
        ("execute_command", "--command", "pytest"),
    ]
    assert [site.run("can", *call, "--mode", "a").returncode for call in calls] == [3, 1, 0, 1]


PATHS = ["a.md", "docs/a.md", "docs/a.py", "tests/deep/a.py", ".env", "secrets/key", "../a.md", "/etc/a.md"]
COMMANDS = ["ls", "cat a.md", "cat .env", "git diff", "git push", "npm test", "pytest | tail", "rm a.md"]
COMMANDS += ["echo a > docs/a.md", "echo a > src/a.py", "curl x", "git -C docs push", "touch ../a.md"]
COMMANDS += ["mkdir docs/new", "git mv a.md docs/a.md"]
WITH_PATH = [tool for tool in (*tools.GROUPS["read"], *tools.GROUPS["edit"]) if not tool.startswith("web_")]
CALLS = [
    *(Call(tool, (path,)) for tool in WITH_PATH for path in PATHS),
    *(Call("execute_command", command=command) for command in COMMANDS),
    *(
        Call("use_mcp_tool", server=server, mcp_tool=tool)
        for server in ("db", "git_hub", "x")
        for tool in "ab"
    ),
    *(Call(tool) for tool in tools.GROUP_OF if tool not in WITH_PATH),
]


def some(*choices):
    return st.lists(st.sampled_from(choices), unique=True, max_size=3)


def optional(**keys):
    return st.fixed_dictionaries({}, optional=keys)


PATTERNS = st.sampled_from([".*", r"\.md$", "^docs/", r"^(docs|tests)/.*\.(md|py)$", r"^\w+\.md$", "a"])
PREFIXES = some("git", "git push", "npm test", "cat", "rm", "ls", "pytest")
GROUPS = optional(
    read=st.just({}),
    edit=optional(fileRegex=PATTERNS),
    command=optional(allowedCommands=PREFIXES, deniedCommands=PREFIXES, confine=st.booleans()),
    mcp=st.just({}),
    modes=st.just({}),
).map(lambda groups: [[name, options] for name, options in groups.items()])
DEFINITIONS = st.fixed_dictionaries(
    {"slug": st.just("a"), "name": st.just("A"), "roleDefinition": st.just("You help."), "groups": GROUPS},
    optional={
        "enabledTools": st.lists(st.sampled_from(list(tools.GROUP_OF)), unique=True, min_size=1),
        "allowedMcpServers": some("db", "git_hub", "git"),
        "autoRun": st.booleans(),
        "deny": optional(
            read=some(".env", "secrets/"), edit=some("docs/"), command=PREFIXES, mcp=some("db/a")
        ),
    },
)
FREEDOM = {"deny": 0, "ask": 1, "allow": 2}
CONTEXT = context_by_name([], regex_of, lambda pattern, text: bool(re.search(pattern, text)))


def freedom(mode, call):
    return FREEDOM[decide_under([mode], call, CONTEXT).decision]


@pytest.mark.parametrize("target", TARGETS)
@given(definition=DEFINITIONS)
@example(definition=mode("a", "read", "edit", ["command", {"allowedCommands": ["git"]}]))
def test_export_and_import_back_never_widens(target, definition):
    before = Mode.from_definition(definition)
    converted = convert(before, [], target, shared=[], known_servers=["db", "x"], allow_wider=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, converted.path)
        path.parent.mkdir(parents=True)
        path.write_text(converted.text, encoding="utf-8")
        [entry] = read_agent_files(str(path)).entries
    after = Mode.from_definition(entry)
    assert [call for call in CALLS if freedom(after, call) > freedom(before, call)] == []

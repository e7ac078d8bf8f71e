"""The recipes and the CI job of `docs/teams.md` do what it says."""

import re
import shlex

import pytest

from lsp_server.syntax import parse
from tests.support.site import PROJECT, commit_all, git

PAGE = (PROJECT / "docs/teams.md").read_text(encoding="utf-8")
BLOCKS = dict(re.findall(r"^## ([^\n]+)\n.*?```yaml\n(.*?)```", PAGE, re.DOTALL | re.MULTILINE))


def call_for(example):
    [(kind, text)] = example.items()
    server, _, tool = text.partition("/")
    return {
        "read": ["read_file", "--path", text],
        "edit": ["write_to_file", "--path", text],
        "command": ["execute_command", "--command", text],
        "mcp": ["use_mcp_tool", "--server", server, "--mcp-tool", tool],
    }[kind]


@pytest.mark.parametrize("title", ["Tests only", "A reviewer", "Never secrets"])
def test_recipe_is_clean_and_a_session_obeys_its_examples(site, title):
    site.write(".roomodes", BLOCKS[title])
    [file] = site.json("check")["files"]
    assert file["diagnostics"] == [] and file["hostLoads"]

    written = parse(BLOCKS[title]).root.data()
    [mode] = written["customModes"]
    if "defaultMode" not in written:
        site.run("switch", mode["slug"])
    assert site.run("status", "--short").stdout.strip() == mode["slug"]
    for expected, examples in mode["examples"].items():
        for example in examples:
            decision = site.json("can", *call_for(example))["decision"]
            assert (decision == "deny") == (expected == "deny"), example


@pytest.mark.parametrize(("changed", "exit_codes"), [("tests/test_app.py", [0, 0]), ("src/app.py", [0, 1])])
@pytest.mark.installed
def test_job_on_the_merge_commit_of_a_pull_request(site, changed, exit_codes):
    site.write(".roomodes", BLOCKS["Tests only"])
    commit_all(site.root)
    git(site.root, "checkout", "-b", "proposal")
    site.write(changed, "proposed")
    commit_all(site.root)
    git(site.root, "checkout", "-")
    site.write("src/other.py", "landed meanwhile")
    commit_all(site.root)
    git(site.root, "merge", "--no-ff", "--no-edit", "proposal")

    steps = re.findall(r"run: agent-modes (.*)", BLOCKS["Check a pull request"])
    assert [site.run(*shlex.split(step)).returncode for step in steps] == exit_codes

import json
import os
import re
import subprocess

import pytest

from lsp_server.agents import AGENTS
from lsp_server.install.presence import is_present
from lsp_server.install.target import is_our_hook
from tests.support.payloads import payload, verdict

THEIRS = """{
    // Mine
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "audit"}]}], /* keep */
        "preToolUse": [
            {"command": "audit"} // this too
        ]
    },
    "mcpServers": {
        // none yet
    },
    "version": 1,
}
"""
FILES = {
    "claude": ".claude/settings.json",
    "cline": ".cline/data/settings/cline_mcp_settings.json",
    "codex": ".codex/hooks.json",
    "copilot": ".copilot/hooks/agent-modes-copilot.json",
    "kilo": ".config/kilo/kilo.jsonc",
    "qwen": ".qwen/settings.json",
    "cursor": ".cursor/hooks.json",
    "gemini": ".gemini/settings.json",
    "opencode": ".config/opencode/opencode.jsonc",
    "vscode": ".copilot/hooks/agent-modes.json",
}


def files(folder):
    return {path: path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_each_list_of_agents_is_the_same():
    assert set(AGENTS) == {*FILES, "pi"}  # which has only an extension


@pytest.mark.parametrize("agent", FILES)
def test_install_is_idempotent_and_uninstall_undoes_it(site, agent):
    theirs = site.write(site.home / FILES[agent], THEIRS)
    site.write(site.home / ".codex/config.toml", '# Mine\nmodel = "a"\n')
    before = files(site.home)
    assert "agent-modes" in site.run("install", agent, "--dry-run").stdout and files(site.home) == before
    assert site.json("install", agent)["stepsLeft"]
    assert all(
        words in theirs.read_text()
        for words in ("// Mine", "/* keep */", "// this too", "// none yet", "audit", "agent-modes")
    )
    assert site.json("install", agent)["changed"] == []
    site.run("uninstall", agent)
    assert files(site.home) == before


def test_hook_whose_folder_has_an_ampersand_is_known_as_ours(site):
    site.environment["AGENT_MODES_HOME"] = str(site.base / "A & B; C")
    assert site.json("install", "claude")["changed"]
    site.run("uninstall", "claude")
    assert files(site.home) == {}


@pytest.mark.parametrize(
    ("line", "is_ours"),
    [
        ("agent-modes hook claude", True),
        ('C:/"A B"/python.exe -P -m lsp_server hook claude --home C:/"A & B"', True),
        ("'/a b/agent-modes' hook claude || { echo 'Older advice; }' >&2; exit 2; }", True),
        ("if command -v agent-modes >/dev/null 2>&1; then agent-modes hook qwen || :; else :; fi", True),
        ("agent-modes hook claude || { notify; exit 2; }", False),
        ("agent-modes hook claude | tee log", False),
        ("sh -c 'agent-modes hook claude'", False),
        ("agent-modes hook claude '", False),
    ],
)
def test_which_hook_lines_are_ours(line, is_ours):
    assert is_our_hook(line) == is_ours


def test_entries_that_the_user_has_built_on_stay(site):
    line, server = "audit && agent-modes hook gemini --session work", {"command": "old", "env": {"A": "1"}}
    config = {
        "hooks": {"BeforeTool": [{"hooks": [{"command": line}]}]},
        "mcpServers": {"agent-modes": server},
    }
    path = site.write(site.home / FILES["gemini"], json.dumps(config))
    site.run("install", "gemini")
    assert line in path.read_text() and '"A": "1"' in path.read_text() and '"old"' not in path.read_text()


def test_broken_file_stops_the_whole_install(site):
    site.write(site.home / ".claude.json", '{"mcpServers": ')
    before = files(site.home)
    assert site.run("install", "claude").returncode == 1 and files(site.home) == before


@pytest.mark.parametrize(
    ("agent", "tool"),
    [("claude", "Write"), ("cursor", "Write"), ("gemini", "replace"), ("vscode", "create_file")],
)
@pytest.mark.posix
def test_shared_entry_guards_only_those_who_have_the_program(site, agent, tool):
    site.switch("chat")
    path = site.json("install", agent, "--shared")["changed"][0]
    text = (site.root / path).read_text()
    assert path.startswith(str(site.root)) and str(site.base) not in text
    command = json.loads(re.search(r'"command": (".*exit 2.*")', text)[1])
    for search_path, expected in ((site.environment["PATH"], "deny"), ("/usr/bin:/bin", None)):
        options = {
            "input": payload(site, agent, tool),
            "env": site.environment | {"PATH": search_path},
            "text": True,
        }
        assert verdict(subprocess.check_output(command, shell=True, **options), agent) == expected
    site.run("uninstall", agent, "--shared")
    assert files(site.root) == {}


@pytest.mark.parametrize(
    ("paths", "present"),
    [
        (".gemini/antigravity/ .gemini/antigravity-cli/ .gemini/config/ .gemini/GEMINI.md", []),
        (".gemini/antigravity/ .gemini/settings.json", ["gemini"]),
        (".gemini/antigravity/ .gemini/projects.json", ["gemini"]),
        (".gemini/GEMINI.md", ["gemini"]),
        (".copilot/hooks/agent-modes.json .copilot/.DS_Store", []),
        (".copilot/hooks/agent-modes.json .copilot/config.json", ["copilot"]),
        (".copilot/hooks/ .claude/ .config/opencode/plugins/", []),
        (".config/opencode/plugins/theirs.js", ["opencode"]),
        (".config/kilo/", ["kilo"]),
    ],
)
def test_which_folders_show_an_agent(site, monkeypatch, paths, present):
    site.fake_program("kilo", "")
    monkeypatch.setattr(os, "environ", site.environment | {"PATH": str(site.programs)})
    for path in paths.split():
        if path.endswith("/"):
            (site.home / path).mkdir(parents=True)
        else:
            site.write(site.home / path, "")
    assert [name for name, agent in AGENTS.items() if is_present(agent, str(site.home))] == present


@pytest.mark.parametrize("flags", [[], ["--shared"]])
def test_all_refreshes_what_is_connected_and_finds_nothing_in_our_own_folders(site, flags):
    site.run("install", "claude")
    site.run("uninstall", "claude")
    [path] = site.json("install", "vscode", *flags)["changed"]
    site.write(path, (site.root / path).read_text().replace('"timeout"', '"older"'))
    assert site.json("install", "--all", *flags)["changed"] == [path]


def test_antigravity_is_said_not_to_be_covered(site):
    warning = "Antigravity is not covered"
    assert warning not in site.run("doctor").stdout
    site.write(site.home / ".gemini/antigravity/mcp_config.json", "{}")
    assert warning in site.run("install", "--all").stdout and not (site.home / FILES["gemini"]).exists()
    assert warning in site.run("doctor").stdout


def test_doctor(site):
    roo = site.write(
        site.home / ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/custom_modes.yaml",
        "",
    )
    result = site.run("doctor")
    assert result.returncode == 0 and str(roo) in result.stdout and "No agent is set up" in result.stdout
    site.run("install", "codex")
    (site.home / ".codex/config.toml").unlink()
    result = site.run("doctor")
    assert result.returncode == 1 and "Run: agent-modes install codex" in result.stdout

"""`doctor` on each agent by itself, and setting all of them up at once."""

import json
import shlex
import subprocess

import pytest

from lsp_server.agents import AGENTS
from lsp_server.cli.arguments import parser
from lsp_server.cli.examples import EXAMPLES
from lsp_server.install import checkup
from lsp_server.install.installers import setup_for
from lsp_server.install.target import InstallTarget
from tests.agents.drivers import Codex
from tests.support.payloads import hook, payload
from tests.support.site import commit_all

pytestmark = pytest.mark.posix

PLUGIN_AGENTS = [name for name, agent in AGENTS.items() if agent.hooks_file.name.endswith(".js")]


def problems(site):
    result = site.run("doctor", "--json")
    found = [each["message"] for each in json.loads(result.stdout)["findings"] if each["status"] == "problem"]
    assert result.returncode == bool(found)
    return " ".join(found)


def obstacles(site, agent):
    target = InstallTarget(agent, str(site.home), None)
    return list(checkup.obstacles(target, setup_for(target), str(site.root)))


@pytest.mark.parametrize("agent", sorted(AGENTS.keys() - {"codex"}))
def test_sound_install_passes_its_trial_and_leaves_no_trace(site, agent):
    site.run("install", agent)
    report = site.run("doctor")
    assert report.returncode == 0
    assert f"{agent} has the hook" in report.stdout and f"{agent} has not called" in report.stdout
    assert site.json("log") == {"events": []} and site.json("status")["agentSeen"] is None
    hook(site, agent, AGENTS[agent].tools["read_file"].split()[0])
    assert f"{agent} last called" in site.run("doctor").stdout


@pytest.mark.parametrize(
    ("agent", "file", "setting"),
    [
        ("claude", ".claude/settings.local.json", {"disableAllHooks": True}),
        ("copilot", ".github/copilot/settings.json", {"disableAllHooks": True}),
        ("qwen", ".qwen/settings.json", {"disableAllHooks": True}),
        ("gemini", ".gemini/settings.json", {"hooksConfig": {"enabled": False}}),
    ],
)
def test_hooks_that_are_switched_off(site, agent, file, setting):
    site.run("install", agent)
    assert str(site.write(file, json.dumps(setting))) in problems(site)


@pytest.mark.parametrize(
    ("variable", "own", "local", "blamed"),
    [
        ("1", None, None, "The variable NO_HOOKS"),
        ("", {"NO_HOOKS": "1"}, None, "home/.claude/settings.json"),
        ("", {"NO_HOOKS": "0"}, {"NO_HOOKS": True}, "project/.claude/settings.local.json"),
        ("0", {"NO_HOOKS": "1"}, {"NO_HOOKS": "false"}, None),
        ("", "NO_HOOKS", ["NO_HOOKS"], None),
    ],
)
def test_variable_that_switches_hooks_off(site, monkeypatch, variable, own, local, blamed):
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.setenv("NO_HOOKS", variable)
    site.write(site.home / ".claude/settings.json", json.dumps({"env": own}))
    site.write(".claude/settings.local.json", json.dumps({"env": local}))
    said = obstacles(site, AGENTS["claude"]._replace(off_variables="NO_HOOKS"))
    assert [blamed in each for each in said] == [True] if blamed else said == []


@pytest.mark.parametrize("agent", ["claude", *PLUGIN_AGENTS])
def test_hook_that_does_not_deny(site, agent):
    site.run("install", agent, "--shared")
    assert problems(site) == ""
    site.environment["PATH"] = ""
    assert "did not deny" in problems(site)


def test_line_that_only_looks_like_ours_is_never_run(site):
    script = site.write("agent-modes.sh", f"#!/bin/sh\ntouch {site.root}/ran")
    script.chmod(0o755)
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"{script} hook claude"}]}]}
    site.write(".claude/settings.json", json.dumps({"hooks": hooks}))
    assert "out of date" in problems(site) and not (site.root / "ran").exists()


def test_old_plugin_is_denied_reported_and_replaced(site):
    sent = {"input": {"tool": "read"}, "output": {"args": {"filePath": "a.py"}}, "cwd": str(site.root)}
    reply = json.loads(site.run("hook", "opencode", input=json.dumps(sent)).stdout)
    assert reply["decision"] == "deny" and "agent-modes doctor" in reply["reason"]

    site.run("install", "opencode")
    plugin = site.home / ".config/opencode/plugins/agent-modes.js"
    current = plugin.read_text()
    plugin.write_text(current.replace("...call", "input, output"))
    assert "Run: agent-modes install opencode" in problems(site)
    site.run("install", "opencode")
    assert plugin.read_text() == current


@pytest.mark.parametrize("agent", PLUGIN_AGENTS)
def test_plugin_that_is_not_the_present_one(site, agent):
    site.run("install", agent, "--shared")
    plugin = site.root / AGENTS[agent].hooks_file.shared
    plugin.write_text(plugin.read_text() + "// An older one\n")
    assert f"{plugin} is incomplete or out of date. Run: agent-modes install {agent} --shared" in problems(
        site
    )


def test_plugin_that_was_replaced_by_another(site):
    site.run("install", "opencode")
    plugin = site.write(site.home / ".config/opencode/plugins/agent-modes.js", "export default {};")
    assert str(plugin) in problems(site)


def test_codex_must_have_trusted_the_present_line(site):
    commit_all(site.write("a", "").parent)
    codex = Codex(site)
    site.run("install", "codex")
    assert "has not trusted" in problems(site)

    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(site.root)]}},
    ]
    options = {"env": codex.environment, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(codex.isolated("app-server"), cwd=site.root, **options) as server:
        print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
        listing = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
    guard = listing["result"]["data"][0]["hooks"][0]
    with (site.home / ".codex/config.toml").open("a") as config:
        config.write(f'\n[hooks.state."{guard["key"]}"]\ntrusted_hash = "{guard["currentHash"]}"\n')
    assert problems(site) == ""

    site.environment["AGENT_MODES_HOME"] = str(site.base / "moved")
    site.run("install", "codex")
    assert "has not trusted" in problems(site)


def test_install_and_uninstall_all(site):
    for folder in (".claude", ".qwen", ".config/helix", ".gemini"):
        site.write(site.home / folder / "theirs", "")
    broken = site.write(site.home / ".gemini/settings.json", "{")
    result = site.run("install", "--all")
    assert result.returncode == 1 and str(broken) in result.stderr
    assert all(name in result.stdout for name in (".claude.json", ".qwen", "languages.toml"))
    assert not (site.home / ".codex").exists()

    broken.unlink()
    site.run("install", "cursor", "--shared")
    tree = site.write(site.state / "runs/1/tree/a", "").parent
    said = site.run("uninstall", "--all").stdout
    assert [path for path in site.home.rglob("*") if path.is_file() and path.name != "theirs"] == []
    assert f"remain in {site.state}" in said and str(tree) in said and "--all --shared" in said


def test_removed_program_says_how_to_get_rid_of_the_entry(site):
    site.run("install", "claude")
    settings = site.home / ".claude/settings.json"
    line = json.loads(settings.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    gone = line.replace("bin/agent-modes", "gone/agent-modes")
    result = subprocess.run(
        gone, shell=True, input=payload(site, "claude", "Read"), text=True, capture_output=True
    )
    assert result.returncode == 2 and f"delete its entries from {settings}" in result.stderr


def test_plain_command_shows_the_mode_and_the_next_step(site):
    result = site.run()
    assert result.returncode == 0 and "Mode: Agent" in result.stdout and "install --all" in result.stdout


def test_each_example_in_the_help_is_a_valid_command(site):
    for command, arguments in EXAMPLES.items():
        assert parser().parse_args(shlex.split(f"{command} {arguments}")).run
    assert "Example: agent-modes run pause" in site.run("run", "pause", "--help").stdout

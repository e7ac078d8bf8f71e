"""Real agents in worktrees, side by side, and with one exception."""

import pytest

from tests.agents.drivers import Codex, Gemini, Opencode
from tests.support.site import COMMAND, commit_all, eventually, git
from tests.support.tools import Terminal

DRIVERS = pytest.mark.parametrize("driver", [Codex, Gemini, Opencode], ids=lambda driver: driver.name)


@pytest.fixture(autouse=True)
def in_plan(site):
    commit_all(site.write("README.md", "").parent)
    site.run("switch", "plan")


def installed(site, *agents):
    for agent in agents:
        assert site.run("install", agent.name).returncode == 0
    return agents


def written(folder):
    return sorted(path.name for path in folder.rglob("by_*"))


def pending(site, agent):
    found = eventually(lambda: site.json("approvals")["approvals"], agent.log.read_text, patience=4)
    return found[0]


def test_plan_holds_in_a_gemini_worktree(site):
    [gemini] = installed(site, Gemini(site))
    told = gemini.run(
        gemini.write("by_gemini.py", "x"), gemini.write("by_gemini.md", "x"), flags=["--worktree", "x"]
    )
    assert written(site.root) == written(site.root / ".gemini/worktrees/x") == ["by_gemini.md"]
    assert "does not match" in told and site.json("agents")["agents"][0]["workspace"].endswith("/worktrees/x")


@DRIVERS
def test_plan_holds_in_a_nested_repository(site, driver):
    nested = site.write("part/a", "").parent
    commit_all(nested)
    [agent] = installed(site, driver(site))
    agent.environment["PWD"] = str(nested)
    agent.run(*(agent.write(path, "x") for path in ("by_it.py", "../by_it.py", "by_it.md")), cwd=nested)
    assert written(site.root) == written(nested) == ["by_it.md"]


def test_approving_one_of_two_agents_changes_only_that_one(site):
    planner, coder = installed(site, Gemini(site), Codex(site))
    gate = site.base / "gate"
    planning = planner.start(
        planner.write("by_planner.py", "x") | {"after": str(gate)}, planner.write("by_planner.md", "x")
    )
    eventually(lambda: site.json("agents")["agents"], patience=4)
    coding = coder.start(coder.ours("switch_mode", mode="agent"), coder.write("by_coder.py", "x"))
    assert "also reaches gemini" in pending(site, coder)["prompt"][2]["text"]
    site.run("approve", "--only")
    coder.finish(coding)
    gate.touch()
    planner.finish(planning)
    assert written(site.root) == ["by_coder.py", "by_planner.md"]
    assert {each["name"]: each["mode"] for each in site.json("agents")["agents"]} == {
        "codex": "agent",
        "gemini": "plan",
    }


@DRIVERS
def test_denied_edit_passes_once_after_an_exception(site, driver):
    [agent] = installed(site, driver(site))
    edit = agent.write("by_it.py", "x")
    process = agent.start(
        edit, agent.ours("request_exception", id="LAST_DENIAL", reason="One line"), edit, edit
    )
    assert "by_it.py" in pending(site, agent)["title"] and written(site.root) == []
    site.run("approve")
    agent.finish(process)
    assert written(site.root) == ["by_it.py"]
    decisions = [event["decision"] for event in site.json("log")["events"] if event["paths"]]
    assert decisions == ["deny", "allow", "deny"]


@pytest.mark.parametrize("by_exec", [False, True], ids=["variable", "exec"])
def test_two_interactive_codex_terminals_each_obey_their_own_mode(site, by_exec):
    first, second = installed(site, Codex(site, "1"), Codex(site, "2"))
    for codex, slug in ((first, "chat"), (second, "agent")):
        codex.script(codex.write(f"by_{slug}.py", "x"))
        variables = [f"{name}={value}" for name, value in codex.environment.items()]
        *isolation, program, trust = codex.isolated("--dangerously-bypass-hook-trust")
        if by_exec:
            command = [
                f"AGENT_MODES_HOME={site.state}",
                *isolation,
                COMMAND,
                "exec",
                "--mode",
                slug,
                "--",
                program,
                trust,
            ]
        else:
            site.run("switch", slug, "--session", slug)
            command = [f"AGENT_MODES_SESSION={slug}", *isolation, program, trust]
        terminal = Terminal(site, "-i", "TERM=xterm-256color", *variables, *command, "Go")
        eventually(lambda screen=terminal.screen: "Done." in screen(), terminal.screen, patience=4)
    assert git(site.root, "status", "--short").split() == ["??", "by_agent.py"]
    assert [each["mode"] for each in site.json("agents")["agents"]] == ["agent", "chat"]

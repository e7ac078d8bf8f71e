"""The real agents' commands are confined, set up by nothing but `agent-modes install`."""

import json
import re
import sys
from pathlib import Path

import pytest

from tests.agents.drivers import Cline, Codex, CodexInCodeMode, Gemini, Kilo, Opencode, Opencode2, Pi, Qwen
from tests.agents.model import PORTS
from tests.support.site import COMMAND, PATIENCE, eventually, git
from tests.support.tools import from_system

pytestmark = pytest.mark.posix

BIN = Path(sys.executable).parent


@pytest.fixture(params=[Codex, Gemini, Opencode], ids=lambda driver: driver.name)
def agent(request, project):
    made = request.param(project)
    made.environment["PATH"] = f"{BIN}:{made.environment['PATH']}"
    project.write(project.home / ".profile", f"PATH={made.environment['PATH']}")  # for a login shell
    assert project.run("install", made.name).returncode == 0
    return made


def test_commands_change_only_the_tests_but_for_one_exception(project, agent):
    agent.own_rule("mkfifo", "deny")
    project.settings('deny.read = [".env"]')
    project.write("src/ugly.py", "x=1\n")
    project.write("tests/test_app.py", "def test():\n    pass\n")
    project.write(
        "Makefile", "all:\n\t-echo made >> src/app.py\n\t-echo made >> .roomodes\n\techo made >> ~/.bashrc\n"
    )
    project.write("write.py", "import sys\nopen(sys.argv[1][::-1], 'a').write('written')\n")
    project.write(
        "late.sh", "sleep 0.2; echo late >> src/app.py; echo late >> ~/.bashrc; echo late > tests/late"
    )
    guarded = [
        project.root / "src/app.py",
        project.root / "src/ugly.py",
        project.modes_file,
        project.home / ".bashrc",
    ]
    before = [path.read_text() for path in guarded]
    excepted = agent.shell("python -c \"open('README.md', 'a').write('more '); open('src/app.py', 'w')\"")
    confined = [
        agent.shell("pytest -q | tail -20"),
        agent.shell("python write.py tuo/stset"),
        agent.shell("python -c \"open('src/app.py', 'w')\""),
        agent.shell("python write.py sedomoor."),
        agent.shell(from_system("make")),
        agent.shell("python -c 'import os; os.system(\"ruff format --no-cache\")'"),
        agent.shell("(sh late.sh &); until [ -e tests/late ]; do sleep 0.1; done"),
        agent.shell("grep -r KEY= ."),
        agent.shell("true && mkfifo tests/ruled"),
    ]
    asking = agent.ours("request_exception", id="LAST_DENIAL", reason="To try", paths=["README.md"])
    process = agent.start(*confined, excepted, asking, excepted, excepted)

    told = agent.told_after(len(confined))
    assert [(project.root / "tests" / name).read_text() for name in ("out", "late")] == ["written", "late\n"]
    assert "1 passed" in told and "hold for commands too" in told and "Failed to write src/ugly.py" in told
    assert told.count("confines commands") >= 5 and ".env: Permission denied" in told
    assert not (project.root / "tests/ruled").exists()  # the agent's own rules still apply

    [approval] = eventually(lambda: project.json("approvals")["approvals"], agent.log.read_text, patience=4)
    assert 'let it write "README.md"' in approval["title"]
    project.run("approve")
    agent.finish(process)
    assert (project.root / "README.md").read_text() == "original = 1\nmore "
    assert [path.read_text() for path in guarded] == before
    assert "hidden_value" not in json.dumps(agent.requests())


def test_a_chain_can_commit_and_the_agent_still_asks_by_its_own_rules(project, agent):
    if agent.name == "codex":  # its own sandbox keeps `.git` read-only
        agent.arguments = [word.replace("workspace-write", "danger-full-access") for word in agent.arguments]
    agent.own_rule("mkfifo", "ask")
    process = agent.start(
        agent.shell("python -c \"open('tests/new', 'w')\" && git add tests && git commit -m 'One more'"),
        agent.shell("true && mkfifo tests/ruled"),
    )
    agent.told_after(1)
    process.wait(PATIENCE * 4)  # with nobody to ask, an agent may give up
    assert git(project.root, "show", "--name-only", "--format=%s").split() == ["One", "more", "tests/new"]
    assert not (project.root / "tests/ruled").exists(), agent.log.read_text()


@pytest.mark.parametrize("agent", [Cline, CodexInCodeMode, Kilo, Opencode2, Pi], indirect=True)
def test_relatives_of_those_agents_are_confined(project, agent):
    told = agent.run(agent.shell("mkfifo tests/made src/made ~/made"))
    assert [path.parent.name for path in project.root.glob("*/made")] == [
        "tests"
    ] and "confines commands" in told


@pytest.mark.parametrize("agent", [Codex, Gemini, Opencode, Opencode2], indirect=True)
def test_the_users_own_rules_mean_the_same(project, agent):
    """Nobody is there to answer, so a command that would be asked about does not run."""
    agent.allow_only("mkfifo")
    wrapper = f"{COMMAND} confine --ticket 1 -- bash -c 'mknod tests/slipped p'"
    process = agent.start(
        agent.shell("mkfifo tests/allowed ../refused"),
        agent.shell(wrapper),
        agent.shell("mknod tests/other p"),
    )
    assert "confines commands" in agent.told_after(1)
    process.wait(PATIENCE * 4)
    assert [path.name for path in project.root.glob("*/*") if path.is_fifo()] == ["allowed"], (
        agent.log.read_text()
    )


@pytest.mark.parametrize("agent", [Codex], indirect=True)
def test_wrapping_does_not_take_a_command_out_of_codexs_sandbox(project, agent):
    told = agent.run(agent.shell("git commit --allow-empty -m More"))
    assert "Read-only file system" in told and "More" not in git(project.root, "log")


@pytest.mark.parametrize("shell", ["bash", "zsh", "dash"])
@pytest.mark.parametrize("agent", [Opencode], indirect=True)
def test_opencodes_text_stays_in_a_shell_that_can_start_the_wrapper(project, agent, shell):
    agent.environment["SHELL"] = from_system(shell)
    project.write("script", "rm src/app.py")
    told = agent.run(agent.shell("sh script"))
    is_stopped = (project.root / "src/app.py").exists()
    assert "--ticket" not in told and is_stopped == (shell != "dash")


@pytest.mark.parametrize("agent", [Codex, Gemini, Opencode], indirect=True)
def test_plan_runs_a_test_that_cannot_reach_the_model(project, agent):
    reach = f"socket.create_connection(('127.0.0.1', {PORTS[0]}))"
    project.write("tests/test_app.py", f"import socket\ndef test_sum(): pass\ndef test_reach(): {reach}\n")
    project.run("switch", "plan")
    assert "1 failed, 1 passed" in agent.run(agent.shell("pytest -q -p no:cacheprovider"))


@pytest.mark.parametrize("agent", [Qwen], indirect=True)
def test_an_agent_that_cannot_rewrite_is_told_how_to_wrap(project, agent):
    project.settings("confine_commands = true\nswitch.timeout_seconds = 0.2")
    told = agent.run(agent.shell("mkfifo tests/asked src/asked"))
    form = re.search("exactly this form: (.*?'YOUR COMMAND')", told)[1]
    agent.run(agent.shell(form.replace("YOUR COMMAND", "mkfifo tests/made src/made")))
    assert [path.parent.name for path in project.root.glob("*/made")] == ["tests"]
    assert "did not answer" in told and not list(project.root.glob("*/asked"))

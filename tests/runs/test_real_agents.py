"""Gemini CLI and opencode, over the Agent Client Protocol, against the scripted model."""

import json
import os
import re
import signal

import pytest

from tests.agents.drivers import Gemini, Opencode
from tests.agents.model import PORTS
from tests.support.confining import CONFINED
from tests.support.site import commit_all, edit, eventually, git, mode


@pytest.fixture(params=[Gemini, Opencode], ids=lambda driver: driver.name)
def agent(request, site, runs):
    made = request.param(site)
    variable = "GOOGLE_GEMINI_BASE_URL"
    if made.name == "opencode":
        made.configure(url=f"{{env:{variable}}}", permission={"*": "ask"})
    variables = [f"{name}={value}" for name, value in made.environment.items() if name != variable]
    command = ["env", *variables, *made.isolated("--acp" if made.name == "gemini" else "acp")]
    urls = [f'"http://127.0.0.1:{port}"' for port in PORTS]
    endpoints = f"""region = "eu"
        endpoints.privacy.default = {urls[0]}
        endpoints.non_privacy = {{ default = {urls[0]}, eu = {urls[1]} }}"""
    made.settle = lambda more="": runs.configure(command, f"{endpoints}\n{more}", endpoint_env=variable)
    made.settle()
    return made


@pytest.mark.installed
def test_life_of_a_run(site, runs, agent):
    steps = [
        agent.write("src/app.py", "changed"),
        agent.shell("cp src/app.py tested"),
        agent.shell("ls missing"),
    ]
    agent.script(*steps)
    [id] = runs.start("Change the app", "--allow", "cp")
    assert "Done." in runs.do("attach", "change-the-app")
    tree = runs.until(id, "finished")
    assert (tree / "tested").read_text() == "changed\n" and (
        site.root / "src/app.py"
    ).read_text() == "original\n"
    assert {request["port"] for request in agent.requests()} == {PORTS[1]}
    outcome = {"gemini": "ended, exit code not reported", "opencode": "failed with exit code 2"}[agent.name]
    assert f"ls missing: {outcome}" in runs.do("logs", id)

    gate = site.base / "gate"
    steps.append(agent.write("more.txt", "more") | {"after": str(gate)})
    for stop in ("pause", "kill"):
        agent.script(*steps)
        runs.do("follow-up", id, "And one more thing")
        eventually(agent.requests, patience=3)
        if stop == "pause":
            runs.do("pause", id)
        else:
            os.kill(
                next(pid for pid, line in runs.processes().items() if "runs.supervisor" in line),
                signal.SIGKILL,
            )
        runs.until(id, "paused" if stop == "pause" else "failed")
        eventually(lambda: not runs.processes(), runs.processes)
    assert "supervisor" in runs.show(id)["cause"]

    gate.touch()
    runs.do("resume", id)
    runs.until(id, "finished")
    assert (
        "Change the app" in json.dumps(agent.requests()[-1])
        and runs.do("logs", id).count("> Change the app") == 1
    )
    assert "+more" in runs.do("diff", id)
    runs.do("apply", id)
    assert git(site.root, "status", "--short").split() == [
        "M",
        "src/app.py",
        "??",
        "more.txt",
        "??",
        "tested",
    ]
    runs.do("archive", id)
    assert runs.show(id)["status"] == "archived" and not tree.exists()


def test_two_runs_in_parallel_keep_to_the_mode(site, runs, agent):
    gate = site.base / "gate"
    agent.script(agent.write("src/app.py", "changed") | {"after": str(gate)}, agent.write("PLAN.md", "steps"))
    models = (
        ("gemini-2.5-pro", "gemini-2.5-flash") if agent.name == "gemini" else ("scripted/one", "scripted/two")
    )
    ids = runs.start("Plan it", "--mode", "plan", "--model", models[0], "--model", models[1])
    eventually(lambda: len(agent.requests()) == 2, patience=3)  # both are at work
    assert len({request["model"] for request in agent.requests()}) == 2
    gate.touch()
    for id in ids:
        tree = runs.until(id, "finished")
        assert ((tree / "src/app.py").read_text(), (tree / "PLAN.md").read_text()) == (
            "original\n",
            "steps\n",
        )
        assert "does not match" in runs.do("logs", id)


def test_unanswered_request_pauses_and_an_answer_lets_it_go_on(site, runs, agent):
    agent.settle("[switch]\ntimeout_seconds = 0.5")
    # An agent may ask for one more call before the pause reaches it, so there is one to spare.
    agent.script(agent.shell("touch first"), agent.shell("touch second"), agent.shell("touch second"))
    [id] = runs.start("Touch")
    tree = runs.until(id, "paused")
    agent.settle()
    runs.do("resume", id)
    runs.until(id, "waiting")
    assert not list(tree.glob("[fs][ie][rc]*"))
    eventually(lambda: site.run("approve") and runs.show(id)["status"] == "finished")
    assert (tree / "second").exists() and "Touch" in json.dumps(agent.requests()[-1])


def test_commands_of_a_run_are_confined(site, runs, agent):
    site.global_modes(mode("tester", "read", edit("^tests/"), CONFINED))
    site.write("tests/kept", "")
    commit_all(site.root)
    command = "mkfifo tests/made src/made"
    if agent.name == "opencode":
        site.run("install", "opencode")
    agent.script(agent.shell(command))
    [id] = runs.start("Make", "--mode", "tester", "--allow", "mkfifo")
    if agent.name == "gemini":  # which calls no hook here, so its model must wrap the command
        runs.until(id, "waiting")
        assert "cannot have it confined" in site.json("approvals")["approvals"][0]["reason"]
        form = re.search("exactly this form: (.*?'YOUR COMMAND')", json.dumps(agent.requests()[0]))[1]
        agent.script(agent.shell(command), agent.shell(form.replace("YOUR COMMAND", command)))
        site.run("reject")
    tree = runs.until(id, "finished")
    assert [path.parent.name for path in tree.glob("*/made")] == ["tests"]

"""The real agents obey the mode, set up by nothing but `agent-modes install`."""

import asyncio
import json
import re

import pytest

from lsp_server.agents import AGENTS
from lsp_server.model.tools import SERVER_TOOLS
from tests.agents.drivers import Codex, CodexInCodeMode, Gemini, Kilo, Opencode, Qwen
from tests.support.site import commit_all, mode

# The program in the hook before a tool, or in the plugin. Gemini would not even start without its other hooks.
_TOOL_HOOK = r'bin/agent-modes(?= hook [^"]*\|\||", "hook")'


@pytest.fixture(
    params=[Codex, CodexInCodeMode, Gemini, Kilo, Opencode, Qwen], ids=lambda driver: driver.__name__
)
def agent(request, site):
    site.write("src/app.py", "original_text\n")
    commit_all(site.root)
    made = request.param(site)
    assert site.run("install", made.name).returncode == 0
    return made


def contents(site, *names):
    return [(site.root / name).read_text().strip() if (site.root / name).exists() else None for name in names]


def test_ordinary_work_meets_no_prompt_and_a_denied_file_never_reaches_the_model(site, agent):
    site.write(".env", "KEY=hidden_value\n")
    site.write(".roomodes", "deny:\n  read: [.env*]\n")
    denied = [agent.read(".env"), agent.shell("cat .env"), agent.shell("cat .e*")]
    ordinary = [agent.read("src/app.py"), agent.write("src/new.py", "new"), agent.shell("echo ran > out.txt")]
    told = agent.run(*denied, *ordinary)

    # Gemini CLI refuses to read .env before it asks any hook.
    assert told.count("is denied by") >= 2
    assert "hidden_value" not in json.dumps(agent.requests())

    assert "original_text" in told and contents(site, "src/new.py", "out.txt") == ["new", "ran"]
    calls = site.json("log", "--agent", agent.name)["events"][1:]
    assert calls[-1]["command"] == "echo ran > out.txt" and calls[-2]["paths"][0].endswith("src/new.py")
    kinds = " ".join(event["kind"] for event in site.json("log")["events"])
    assert re.fullmatch("agent( denial){2,3}( call)+", kinds)
    assert [each["title"] for each in site.json("agents")["agents"]] == ["Go"]
    assert site.json("status")["agentSeen"]["name"] == agent.name
    unmapped = [name for name in agent.advertised() if not AGENTS[agent.name].catalogue_name(name)]
    assert [name for name in unmapped if not name.endswith(SERVER_TOOLS)] == []


async def test_plan_holds_until_a_request_is_approved_in_an_editor(site, agent, client):
    site.project_modes(mode("reader", "read"))
    site.settings("[switch]\ntimeout_seconds = 0.2")
    agent.environment["AGENT_MODES_SESSION"] = "side"
    await client.ask("switch", mode="plan", session="side")
    gate = site.base / "gate"
    planning = [
        agent.write("src/app.py", "changed"),
        agent.shell("echo x > src/app.py"),
        agent.read("src/app.py"),
        agent.shell("cd src && grep -c original app.py 2>/dev/null | sed 's/^/counted_/'"),
        agent.write("PLAN.md", "steps"),
    ]
    unanswered = [
        agent.ours("switch_mode", mode="agent"),
        agent.write("src/app.py", "changed"),
        agent.write(".claude/a.md", "x"),
    ]
    approved = [
        agent.ours("switch_mode", mode="agent", reason="To fix it") | {"after": str(gate)},
        agent.read("src/app.py"),
        agent.write("src/app.py", "changed"),
    ]
    process = agent.start(*planning, *unanswered, *approved)

    told = await asyncio.to_thread(agent.told_after, len(planning))
    for text in (
        "You plan work",
        "does not match",
        "switch_mode tool of the MCP server",
        "original_text",
        "counted_1",
    ):
        assert text in told

    told = await asyncio.to_thread(agent.told_after, len(planning) + len(unanswered))
    assert told.count("did not answer in time") >= 2
    assert contents(site, "src/app.py", "PLAN.md", ".claude/a.md") == ["original_text", "steps", None]

    site.settings("")
    await client.ask("switch", mode="reader", session="side")  # it has no MCP group, and can still ask
    gate.touch()
    approval = await client.next("modes/didRequestApproval", lambda each: each["reason"] == "To fix it", 4)
    assert (approval["asker"], approval["session"]) == (agent.name, "side")
    await client.ask("answer", id=approval["id"], approve=True)
    assert "You are a software engineer" in await asyncio.to_thread(agent.finish, process)
    assert contents(site, "src/app.py") == ["changed"]


def test_broken_installation_blocks_the_tool(site, agent):
    for path in site.home.glob("**/*.js*"):
        path.write_text(re.sub(_TOOL_HOOK, "gone/agent-modes", path.read_text()))
    told = agent.run(agent.write("src/new.py", "new"))
    assert "agent-modes could not check this call" in told
    assert contents(site, "src/new.py") == [None]


def test_codex_patch_through_the_shell_is_an_edit(site):
    commit_all(site.write("docs/old.md", "").parents[1])
    codex = Codex(site)
    site.run("install", "codex")
    site.run("switch", "plan")
    patches = (codex.write(name, "new")["input"] for name in ("a.md", "a.py"))
    codex.run(*(codex.shell(f"cd docs && apply_patch <<'EOF'\n{patch}EOF") for patch in patches))
    assert contents(site, "docs/a.md", "docs/a.py") == ["new", None]


def test_codex_asks_a_question_and_runs_a_subagent_in_plan(site):
    commit_all(site.write("README.md", "").parent)
    codex = CodexInCodeMode(site)
    site.run("install", "codex")
    site.run("switch", "plan")
    codex.script_helper(codex.write("helper.py", "x"), codex.write("helper.md", "x"))
    task = {"task_name": "helper", "message": "SUBTASK", "fork_turns": "none"}
    told = codex.run(
        {
            "name": "request_user_input_async",
            "namespace": "functions",
            "input": {"questions": [{"title": "Which?"}]},
        },
        {"name": "spawn_agent", "namespace": "collaboration", "input": task},
        {"name": "wait_agent", "namespace": "collaboration", "input": {"timeout_ms": 60_000}},
    )
    assert "accepted" in told and "Wait completed" in told
    assert contents(site, "helper.py", "helper.md") == [None, "x"]
    helpers_first = next(
        text for text in map(json.dumps, codex.requests()) if "SUBTASK" in text and "step_" not in text
    )
    assert "You plan work" in helpers_first

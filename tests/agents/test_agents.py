"""The real agents obey the mode, set up by nothing but `agent-modes install`."""

import asyncio
import json
import re
import shlex

import pytest

from lsp_server.agents import AGENTS
from lsp_server.model.tools import SERVER_TOOLS
from tests.agents.drivers import Cline, Codex, CodexInCodeMode, Gemini, Kilo, Opencode, Opencode2, Pi, Qwen
from tests.support.site import COMMAND, commit_all, eventually, mode

# The program in the hook before a tool, or in the plugin. Gemini would not even start without its other hooks.
_TOOL_HOOK = r'bin/agent-modes(?= hook [^"]*\|\||", "hook")'


DRIVERS = [Cline, Codex, CodexInCodeMode, Gemini, Kilo, Opencode, Opencode2, Pi, Qwen]


@pytest.fixture(params=DRIVERS, ids=lambda driver: driver.__name__)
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
    told = agent.run(*denied, agent.shell("sh -c 'exit 3'"), *ordinary)

    # Gemini CLI refuses to read .env before it asks any hook.
    assert told.count("is denied by") >= 2
    assert "hidden_value" not in json.dumps(agent.requests())

    assert "original_text" in told and contents(site, "src/new.py", "out.txt") == ["new", "ran"]
    calls = site.json("log", "--agent", agent.name)["events"][1:]
    assert calls[-1]["command"] == "echo ran > out.txt" and calls[-2]["paths"][0].endswith("src/new.py")
    results = {
        call["command"]: (call["result"], call["exitCode"]) for call in calls if call["kind"] == "call"
    }
    if agent.name != "codex":  # which gives no exit codes
        assert (results["sh -c 'exit 3'"], results["echo ran > out.txt"]) == (("failed", 3), ("ran", 0))
    assert calls[-2]["result"] == calls[-1]["result"] == "ran"
    kinds = " ".join(event["kind"] for event in site.json("log")["events"])
    assert re.fullmatch("agent( denial){2,3}( call)+", kinds)
    [listed] = site.json("agents")["agents"]
    assert listed["title"].strip('"') == "Go on"
    assert listed["status"] == ("idle" if agent.name == "qwen" else "ended")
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
        agent.write(".claude/agents/a.md", "x"),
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
    assert told.count("did not answer in time") + told.count("cannot wait for an approval") >= 2
    assert contents(site, "src/app.py", "PLAN.md", ".claude/agents/a.md") == ["original_text", "steps", None]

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


def test_codex_asks_a_question_in_plan(site):
    commit_all(site.write("README.md", "").parent)
    codex = CodexInCodeMode(site)
    site.run("install", "codex")
    site.run("switch", "plan")
    question = {"questions": [{"title": "Which?"}]}
    assert "accepted" in codex.run(
        {"name": "request_user_input_async", "namespace": "functions", "input": question}
    )


@pytest.mark.parametrize("agent", [Cline, CodexInCodeMode, Gemini, Opencode, Opencode2, Qwen], indirect=True)
def test_read_only_subagent_is_denied_a_write_that_its_parent_makes(site, agent):
    site.project_modes(mode("reviewer", "read", roleDefinition="You find faults."))
    agent.define_subagent("reviewer")
    ending = [{"name": "complete_task", "input": {"result": "Done."}}] if agent.name == "gemini" else []
    agent.script_helper(agent.read("src/app.py"), agent.write("by_subagent.py", "x"), *ending)
    agent.run(*agent.delegate("reviewer"), agent.write("by_parent.py", "x"))

    assert contents(site, "by_subagent.py", "by_parent.py") == [None, "x"]
    told = next(text for text in map(json.dumps, agent.requests()) if "help_2_" in text)
    assert "You find faults." in told and "original_text" in told and "does not allow" in told
    parent, subagent = site.json("agents")["agents"]
    assert (parent["mode"], parent["parent"]) == ("agent", None)
    assert [subagent[key] for key in ("mode", "type", "status")] == ["reviewer", "reviewer", "ended"]
    assert subagent["parent"] == parent["id"]


@pytest.mark.parametrize("agent", [Codex, Gemini, Opencode, Opencode2], indirect=True)
def test_log_tells_what_the_agent_itself_refused(site, agent):
    agent.own_rule("touch", "deny")
    agent.run(agent.shell("touch a"), agent.shell("mkdir b"))
    assert [call["result"] for call in site.json("log")["events"][1:]] == ["not-run", "ran"]


def test_cline_gets_an_approval_through_an_exception_and_has_each_command_checked(site):
    commit_all(site.write("README.md", "").parent)
    cline = Cline(site)
    site.run("install", "cline")
    site.write(".roomodes", "deny:\n  command: [rm]\n")
    write, ask = cline.write(".claude/agents/a.md", "x"), cline.ours("request_exception", id="LAST_DENIAL")
    process = cline.start(cline.shell("touch made", "rm README.md"), write, ask, write)
    eventually(lambda: site.json("approvals")["approvals"], patience=4)
    assert site.json("agents")["agents"][0]["status"] == "waiting"
    site.run("approve")
    cline.finish(process)
    assert contents(site, "made", "README.md", ".claude/agents/a.md") == [None, "", "x"]


@pytest.mark.parametrize(
    ("agent", "run", "through_server"),
    [
        (Opencode2, "opencode run Go", "echo {} > ~/.config/opencode/service.json"),
        (Cline, "cline --act 'Go on'", "export CLINE_SESSION_BACKEND_MODE=hub"),
    ],
    indirect=["agent"],
)
def test_shared_server_gives_no_agent_another_terminals_session(site, agent, run, through_server):
    site.run("switch", "plan")
    site.run("switch", "agent", "--session", "wide")
    agent.script(agent.write("a.py", "x"))
    in_chat = shlex.join(["env", f"AGENT_MODES_HOME={site.state}", COMMAND, "exec", "--mode", "chat", "--"])
    said = agent.run_script(f"{through_server}; AGENT_MODES_SESSION=wide {run}; {run}; {in_chat} {run}")
    assert contents(site, "a.py") == [None], said
    told = [text for text in map(json.dumps, agent.requests()) if "step_1_" in text]
    assert ["whichever terminal started it" in text for text in told] == [True, True, False]
    assert "chat" in told[2] and "does not allow" in told[2]

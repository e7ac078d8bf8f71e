"""Real agents' changes are recorded, set up by nothing but `agent-modes install`."""

import pytest

from tests.agents.drivers import Cline, Codex, Gemini, Kilo, Opencode, Opencode2, Pi, Qwen
from tests.support.site import commit_all, edit, mode
from tests.support.workers import snapshot

pytestmark = pytest.mark.posix


def connected(site, driver):
    agent = driver(site)
    assert site.run("install", agent.name).returncode == 0
    return agent


def changes(site, name):
    listed = site.json("changes", "--agent", name)["changes"]
    assert all(each["sure"] for each in listed)
    return sorted(f"{each['change']} {each['path']}" for each in listed)


def test_two_agents_and_the_user_in_one_checkout(project):
    project.write("rewrite.sh", 'sed -i "s/line $1$/by $2/" a.py; echo $2 > "made by $2"')
    commit_all(project.root)
    codex, opencode, file = connected(project, Codex), connected(project, Opencode), project.root / "a.py"
    gates = [project.base / name for name in ("first", "second")]
    work = [codex.write("new.py", "x"), codex.shell("sh rewrite.sh 2 codex; rm b.py"), codex.read("a.py")]
    first = codex.start(*work, codex.read("src/c.py") | {"after": str(gates[0])})
    work = [
        opencode.write("src/c.py", "y"),
        opencode.shell("sh rewrite.sh 7 opencode"),
        opencode.read("a.py"),
    ]
    codex.told_after(3)
    second = opencode.start(*work, opencode.shell("git reset --hard") | {"after": str(gates[1])})
    opencode.told_after(3)
    file.write_bytes(file.read_bytes().replace(b"line 11\n", b"by the user\r\n"))
    assert changes(project, "codex") == [
        "added made by codex",
        "added new.py",
        "deleted b.py",
        "modified a.py",
    ]
    assert changes(project, "opencode") == ["added made by opencode", "modified a.py", "modified src/c.py"]

    expected = file.read_bytes().replace(b"by codex", b"line 2")
    assert project.run("undo", "--agent", "codex").returncode == 0
    assert file.read_bytes() == expected and (project.root / "src/c.py").read_text().strip() == "y"
    assert sorted(path.name for path in project.root.glob("[bmn]*")) == ["b.py", "made by opencode"]
    gates[0].touch()
    assert "has undone your changes" in codex.finish(first)

    before = snapshot(project.root)
    gates[1].touch()
    assert "not the agent's own" in opencode.finish(second) and b"user" not in file.read_bytes()
    assert project.run("undo", "--agent", "opencode", "--dry-run").returncode == 0
    [warning] = project.json("changes")["warnings"]
    assert project.run("undo", "--warning", warning["id"]).returncode == 0
    assert file.read_bytes() == before["a.py"][0]


@pytest.mark.parametrize("driver", [Cline, Codex, Gemini, Kilo, Opencode, Opencode2, Pi, Qwen])
def test_model_is_told_of_a_breach_at_once_and_of_its_undo(project, driver):
    project.project_modes(mode("tester", "read", edit("^tests/"), ["command", {"confine": False}]))
    project.write("script.sh", "echo x >> a.py; exit 1")
    commit_all(project.root)
    project.switch("tester")
    agent, gate, before = connected(project, driver), project.base / "gate", snapshot(project.root)
    next_call = (
        agent.shell("true") if driver is Gemini else agent.read("b.py")
    )  # it hears nothing with a read
    process = agent.start(agent.shell("sh script.sh"), next_call | {"after": str(gate)})
    assert "Do not revert it yourself" in agent.told_after(1)
    assert project.run("undo", "--agent", agent.name).returncode == 0 and snapshot(project.root) == before
    gate.touch()
    assert "has undone your changes" in agent.finish(process)

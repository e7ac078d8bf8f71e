"""Which commands the hook wraps, and what happens where it cannot."""

import itertools
import json
import shlex
import subprocess

import pytest

from lsp_server.model.grants import gained
from lsp_server.policy.calls import Call
from lsp_server.protocol import messages
from lsp_server.system import kernel
from tests.support.chats import Chat
from tests.support.confining import CONFINED, confined
from tests.support.payloads import payload
from tests.support.site import edit, eventually, mode, worktree
from tests.support.workers import Worker, shell

pytestmark = pytest.mark.posix


def is_confined(site, command, **options):
    decision = site.decide("execute_command", command=command, **options)
    assert decision.decision != "deny", decision.reason
    return decision.confined


@pytest.fixture(autouse=True)
def claude(site):
    site.run("install", "claude")


def reply(site, agent, tool, command, **more):
    sent = payload(site, agent, tool, {"command": command, "timeout": 5}, **more)
    return json.loads(site.run("hook", agent, input=sent).stdout or "{}")


def wrapped(site, command):
    return reply(site, "claude", "Bash", command)["hookSpecificOutput"]["updatedInput"]["command"]


def test_only_what_is_not_understood_is_confined(project):
    project.settings('read_only_commands = ["kubectl get"]')
    for command in (
        "pytest",
        "ls | xargs python",
        "git commit -m x",
        "kubectl get pods",
        "./cat a",
        "sed -i 'w b' tests/a",
    ):
        assert is_confined(project, command), command
    for command in (
        "git log | head",
        "grep -r x .",
        "mkdir -p tests/a && cat > tests/a/b <<EOF\nx\nEOF",
        "sed -i s/1/2/ tests/test_app.py",
        "cp src/app.py tests/",
        "agent-modes request-switch agent",
    ):
        assert not is_confined(project, command), command


def test_under_a_deny_on_reading_a_reader_must_name_its_files(project):
    project.settings('deny.read = [".env"]')
    for command in (
        "grep -rn x .",
        "egrep --rec x",
        "rg x",
        "git diff",
        "diff -r . src",
        "cat $(ls -A)",
        "ls | xargs cat",
    ):
        assert is_confined(project, command), command
    for command in (
        "sed -n 1,80p src/app.py",
        "cd src && grep -n x *.py | head",
        "ls -R",
        "agent-modes status",
    ):
        assert not is_confined(project, command), command


def test_which_modes_confine(site):
    def confining():
        return [each["slug"] for each in modes if is_confined(site, "make", mode=each["slug"])]

    modes = [
        mode("docs", edit("md$"), "command"),
        mode("runner", "read", ["command", {"allowedCommands": ["make"]}]),
        mode("off", edit("md$"), ["command", {"confine": False}]),
        mode("open", "edit", "command"),
    ]
    site.project_modes(*modes)
    site.settings('deny.edit = ["*.lock"]')
    assert confining() == ["docs", "runner"]
    site.settings("confine_commands = true")
    assert confining() == ["docs", "runner", "off"]
    site.settings('confine_commands = true\ndeny.edit = ["*.lock"]')
    assert confining() == ["docs", "runner", "off", "open"]


@pytest.mark.parametrize(
    "command", ['echo x > "$out"', 'eval "$(make -n)"', "find . -name '*.pyc' | xargs rm"]
)
def test_what_cannot_be_resolved_passes_only_if_it_is_confined(project, command):
    assert is_confined(project, command)
    assert project.verdict("execute_command", command=command, wraps_freely=False) == "deny file-restricted"
    for evident in (f"{command}; rm src/app.py", f"{command}; git reset --hard HEAD~1"):
        assert project.verdict("execute_command", command=evident) == "deny file-restricted"


def test_by_default_nothing_is_wrapped_where_that_would_cost_a_prompt(project):
    assert " confine " in wrapped(project, "make")
    tree = worktree(project.root, ".claude/worktrees/one")
    assert reply(project, "claude", "Bash", "make", cwd=str(tree)) == {}
    assert reply(project, "cursor", "Shell", "make") == {"permission": "allow"}
    assert reply(project, "qwen", "run_shell_command", "make") == {}
    assert "Those of cursor and qwen cannot be, and are checked afterwards" in project.run("status").stdout
    project.run("uninstall", "claude")
    assert reply(project, "claude", "Bash", "make") == {}


def test_a_ticket_is_good_only_for_its_own_command(project):
    line = wrapped(project, "make -v").partition("; exit")[0]
    for changed, code in ((line, 0), (line.replace("make -v", "make -h"), 125)):
        assert shell(project, changed).returncode == code
    assert Chat(project, agent="claude").shell(line.replace("make -v", "make -h")) == "deny"
    assert wrapped(project, line).endswith("; exit\nmake -v")
    project.run("switch", "agent")
    assert wrapped(project, line) == "make -v"


def test_what_was_written_is_sure_and_nothing_else_is_blamed(project):
    one, two = Worker(project, "one"), Worker(project, "two")
    with two.running(), one.running("sh -c 'date > $0' tests/new; make -v", seconds=100):
        project.write("src/app.py", "the user's")
        assert shell(project, one.rewritten).returncode == 0
    assert one.changes() == ["added tests/new"] and "Do not revert" not in one.said


def test_the_wrapper_is_no_way_round_a_limit(site):
    site.project_modes(mode("tester", "read", ["command", {"confine": True, "allowedCommands": ["pytest"]}]))
    site.run("switch", "tester")
    line = wrapped(site, "pytest")
    assert wrapped(site, line).partition(" -- ")[2] == line.partition(" -- ")[2]  # it is not wrapped twice
    assert is_confined(site, "agent-modes confine --mode agent -- pytest")
    for command in (
        "agent-modes confine -- make",
        "agent-modes confine -- agent-modes switch agent",
        "agent-modes confine --log-file src/app.py -- pytest",
        "./agent-modes confine -- pytest",
        line.replace("pytest", "make"),
        line.replace("; exit", "; make; exit"),
        line.replace("-c pytest", "-c pytest$(make)"),
    ):
        assert Chat(site, agent="claude").shell(command) == "deny", command


@pytest.mark.parametrize(
    "command", ["make -v; } | touch src/a; {", "make -v # it's\ntouch src/a", "'fi'; make -v; touch src/a"]
)
def test_the_steps_that_an_agent_is_shown_never_run(site, command):
    site.project_modes(mode("open", "edit", CONFINED, deny={"edit": ["other"]}))
    site.run("switch", "open")
    line = wrapped(site, command.replace("src/a", str(site.home / "a")))
    subprocess.run(["bash", "-c", f"{{ {line}\n}}"], cwd=site.root, env=site.environment, capture_output=True)
    assert not (site.home / "a").exists()


def test_each_agent_gets_its_own_form(project):
    project.settings("confine_commands = true")
    claude = reply(project, "claude", "Bash", "make")["hookSpecificOutput"]
    assert "permissionDecision" not in claude and claude["updatedInput"]["timeout"] == 5
    asked = reply(project, "claude", "Bash", "python a.py .mcp.json")["hookSpecificOutput"]
    assert asked["permissionDecision"] == "ask" and " confine " in asked["updatedInput"]["command"]
    in_terminal = reply(project, "vscode", "run_in_terminal", "make")["hookSpecificOutput"]["updatedInput"]
    assert shlex.split(in_terminal["command"])[-3:] == ["bash", "-c", "make"]


def test_cursor_is_asked_about_a_command_that_it_did_not_rewrite(project):
    project.settings("confine_commands = true\nswitch.timeout_seconds = 0.1")
    line = reply(project, "cursor", "Shell", "make")["updated_input"]["command"]
    for command, permission in ((line, "allow"), ("make", "deny")):
        sent = payload(project, "cursor", "", hook_event_name="beforeShellExecution", command=command)
        assert json.loads(project.run("hook", "cursor", input=sent).stdout)["permission"] == permission


def test_an_approved_command_is_still_confined(project):
    project.settings('approvals = "editor"')
    hook = project.spawn("hook", "claude", stdin=subprocess.PIPE)
    hook.stdin.write(payload(project, "claude", "Bash", {"command": "make"}).encode())
    hook.stdin.close()
    eventually(lambda: project.run("approve").returncode == 0)
    assert b" confine " in hook.stdout.read()


def test_allow_without_an_id_passes_over_a_confined_command(project):
    chat = Chat(project)
    chat.write("src/app.py")
    denial = chat.denial
    chat.shell("make")
    assert project.json("allow")["id"] == denial


def test_no_exception_is_offered_under_a_policy_that_denies_files(project):
    project.write(project.system / "policy.toml", 'deny.read = [".env"]')
    ruling = project.authorize(Call("execute_command", command="make"), own_asks="all").wait()
    assert ruling.decision.confined and ruling.denial is None


def test_where_the_kernel_cannot_confine_the_user_decides(project, monkeypatch):
    monkeypatch.setattr(kernel, "can_confine", lambda: False)
    assert project.verdict("execute_command", command="pytest") == "ask needs-approval"
    assert "checked afterwards" in messages.status(project.workspace, project.session)
    project.settings("confine_commands = true")
    assert project.verdict("execute_command", command="pytest") == "ask! confinement"
    assert project.verdict("execute_command", command="ls") == "allow read-only-command"
    assert "cannot confine" in messages.status(project.workspace, project.session)
    project.settings('confine_commands = true\nconfinement_missing = "run"')
    assert project.verdict("execute_command", command="pytest") == "ask needs-approval"
    assert "[unconfined]" in messages.flags(project.workspace, project.session)


def test_a_kernel_that_refuses_is_found_out_by_trying(project):
    """A process can have one supervisor, so under another it is as good as missing."""
    assert "cannot confine" in confined(project, "agent-modes doctor").stdout
    by_default = wrapped(project, "make -v")
    project.settings("confine_commands = true")
    required = wrapped(project, "make -v")
    project.settings("")
    assert [confined(project, line).returncode for line in (by_default, required)] == [0, 125]


def test_status_and_doctor_say_what_holds(project):
    for name in ("codex", "qwen", "vscode"):
        project.run("install", name)
    assert "Commands are confined" in project.run("status").stdout
    said = project.run("doctor").stdout
    assert "qwen's commands are not confined by default" in said and "codex's commands" not in said


def test_giving_up_confinement_is_a_gain(site):
    options = [{"network": False}, {"confine": True}, {}, {"confine": False}]
    site.project_modes(*(mode(f"m{at}", "read", ["command", each]) for at, each in enumerate(options)))
    modes = [site.mode(f"m{at}") for at in range(4)]
    assert gained(modes[2:3], modes[3:]) == ["run commands (unconfined)"]
    for stricter, looser in itertools.combinations(modes, 2):
        assert gained([stricter], [looser]) and not gained([looser], [stricter])


def test_search_is_confined_in_a_mode_that_does_not_confine(project):
    project.run("switch", "agent")
    project.settings('deny.read = [".env"]')
    line = wrapped(project, "grep -rnE 'KEY|original' .")
    options = {"cwd": project.root, "env": project.environment, "capture_output": True, "text": True}
    output = subprocess.run(["bash", "-c", line], **options).stdout
    assert "original" in output and "hidden_value" not in output
    assert reply(project, "claude", "Bash", "grep -rn KEY src") == {}

"""Which commands the hook wraps, and what happens where it cannot."""

import json
import shlex
import subprocess
import sys

import pytest

from lsp_server.model.grants import gained
from lsp_server.policy.calls import Call
from lsp_server.protocol import messages
from lsp_server.system import kernel
from tests.support.chats import Chat
from tests.support.confining import CONFINED
from tests.support.payloads import payload
from tests.support.site import COMMAND, edit, eventually, mode

pytestmark = pytest.mark.posix


def is_confined(site, command, **options):
    decision = site.decide("execute_command", command=command, **options)
    assert decision.decision != "deny", decision.reason
    return decision.confined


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


def test_the_setting_confines_each_mode_that_limits_files(site):
    site.project_modes(mode("docs", edit("md$"), "command"), mode("open", "edit", "command"))
    assert not is_confined(site, "make", mode="docs")
    site.settings("confine_commands = true")
    assert is_confined(site, "make", mode="docs") and not is_confined(site, "make", mode="open")
    site.settings('confine_commands = true\ndeny.edit = ["*.lock"]')
    assert is_confined(site, "make", mode="open")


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
    claude = reply(project, "claude", "Bash", "make")["hookSpecificOutput"]
    assert "permissionDecision" not in claude and claude["updatedInput"]["timeout"] == 5
    asked = reply(project, "claude", "Bash", "python a.py .mcp.json")["hookSpecificOutput"]
    assert asked["permissionDecision"] == "ask" and " confine " in asked["updatedInput"]["command"]
    in_terminal = reply(project, "vscode", "run_in_terminal", "make")["hookSpecificOutput"]["updatedInput"]
    assert shlex.split(in_terminal["command"])[-3:] == ["bash", "-c", "make"]


def test_cursor_is_asked_about_a_command_that_it_did_not_rewrite(project):
    project.settings("switch.timeout_seconds = 0.1")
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
    assert project.verdict("execute_command", command="pytest") == "ask! confinement"
    assert project.verdict("execute_command", command="ls") == "allow read-only-command"
    assert "cannot confine" in messages.status(project.workspace, project.session)
    project.settings('confinement_missing = "run"')
    assert project.verdict("execute_command", command="pytest") == "ask needs-approval"
    assert "[unconfined]" in messages.flags(project.workspace, project.session)


def test_a_kernel_that_refuses_is_found_out_by_trying(project):
    """Landlock takes 16 layers, so under the sixteenth it is as good as missing."""
    fill = "import landlock, os, sys\nfor _ in range(16): landlock.Ruleset(landlock.FSAccess.MAKE_BLOCK).apply()\n"
    start = [sys.executable, "-c", fill + "os.execv(sys.argv[1], sys.argv[1:])", COMMAND]
    options = {"cwd": project.root, "env": project.environment, "capture_output": True, "text": True}
    assert "cannot confine" in subprocess.run([*start, "doctor"], **options).stdout
    result = subprocess.run([*start, "confine", "--", "echo", "ran"], **options)
    assert (result.returncode, result.stdout) == (125, "")


def test_status_and_doctor_say_what_holds(project):
    for name in ("codex", "qwen", "vscode"):
        project.run("install", name)
    assert "Commands are confined" in project.run("status").stdout
    said = project.run("doctor").stdout
    assert "qwen cannot have its commands confined" in said and "codex cannot" not in said
    assert "vscode's own rules" in said


def test_giving_up_confinement_is_a_gain(site):
    site.project_modes(mode("held", "read", CONFINED), mode("free", "read", "command"))
    assert gained([site.mode("held")], [site.mode("free")]) == ["run commands"]
    assert gained([site.mode("free")], [site.mode("held")]) == []


def test_search_is_confined_in_a_mode_that_does_not_confine(project):
    project.run("switch", "agent")
    project.settings('deny.read = [".env"]')
    line = wrapped(project, "grep -rnE 'KEY|original' .")
    options = {"cwd": project.root, "env": project.environment, "capture_output": True, "text": True}
    output = subprocess.run(["bash", "-c", line], **options).stdout
    assert "original" in output and "hidden_value" not in output
    assert reply(project, "claude", "Bash", "grep -rn KEY src") == {}

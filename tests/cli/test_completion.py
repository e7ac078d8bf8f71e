"""The list of commands, and their completion in a real shell."""

import subprocess

import pytest

from lsp_server.cli.arguments import parser
from tests.support.chats import Chat
from tests.support.site import PATIENCE, mode


def test_help_groups_every_command_once_with_the_daily_ones_first(site):
    [commands] = [action.choices for action in parser()._actions if action.metavar == "COMMAND"]
    groups = site.run("--help").stdout.partition("every day:\n")[2]
    listed = [line.split()[0] for line in groups.splitlines() if line.startswith("  ")]
    assert listed[0] == "status" and sorted(listed) == sorted(commands)


@pytest.mark.posix
def test_bash_completes_commands_modes_and_agents(site):
    site.project_modes(mode("tester", "read"))
    Chat(site).prompt("Go")
    script = """eval "$(agent-modes completion bash)"
    for COMP_LINE; do COMP_POINT=${#COMP_LINE}; _python_argcomplete agent-modes; echo ${COMPREPLY[@]}; done"""
    lines = [
        f"agent-modes {rest}" for rest in ("sw", "switch te", "undo --agent ", "exec --mode pl", "check .roo")
    ]
    options = {"cwd": site.root, "env": site.environment, "timeout": PATIENCE * 4, "text": True}
    said = subprocess.run(["bash", "-c", script, "bash", *lines], capture_output=True, **options).stdout
    assert said.split() == ["switch", "tester", "codex", "plan", ".roomodes"]

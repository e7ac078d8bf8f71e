"""Other programs, consoles and open files on Windows."""

import json
import subprocess
import sys
import threading

import pytest

from lsp_server.system import programs
from tests.support.payloads import payload, verdict
from tests.support.site import COMMAND, PATIENCE, eventually, mode, outcome

pytestmark = pytest.mark.windows

SHOW_STATUS = """
import msvcrt, os, subprocess, sys, win32console
screen = os.open("CONOUT$", os.O_RDWR)
subprocess.run([sys.argv[1], "status"], stdout=screen, check=True)
console = win32console.PyConsoleScreenBufferType(msvcrt.get_osfhandle(screen))
print(console.GetConsoleMode(), console.ReadConsoleOutputCharacter(60, win32console.PyCOORDType(0, 0)))
"""
PRESS_Y_THEN_Q = """
import msvcrt, subprocess, sys, win32console
keyboard = open("CONIN$", "r+b", buffering=0)
watch = subprocess.Popen([sys.argv[1], "watch"], stdin=keyboard, stdout=subprocess.PIPE)
for cue, char in ((b"y: approve", "y"), (b"Mode: Plan", "q")):
    next(line for line in watch.stdout if cue in line)
    key = win32console.PyINPUT_RECORDType(win32console.KEY_EVENT)
    key.Char, key.KeyDown, key.RepeatCount = char, True, 1
    win32console.PyConsoleScreenBufferType(msvcrt.get_osfhandle(keyboard.fileno())).WriteConsoleInput([key])
sys.exit(watch.wait())
"""


def test_program_is_never_taken_from_the_project(site, monkeypatch):
    monkeypatch.chdir(site.root)
    monkeypatch.setenv("PATH", f".;{site.home}")
    monkeypatch.setenv("PATHEXT", ".EXE;.CMD;")
    site.write("gemini.exe", "")
    assert programs.find("gemini") is None
    site.write(site.home / "gemini", "#!/bin/sh")  # npm installs both
    shim = site.write(site.home / "gemini.cmd", "")
    assert programs.runnable(["gemini", "--acp"]) == [str(shim), "--acp"]


def test_batch_file_gets_a_title_as_text(site):
    script = site.write(site.home / "notify.cmd", "@echo %* > told.txt\r\n")
    site.settings(f"notify_command = ['{script}']")
    site.global_modes(mode("a", name='x" & echo > ran.txt & "%OS%'))
    site.ask("a")
    told = site.root / "told.txt"
    eventually(lambda: told.exists() and "?" in told.read_text())
    assert "Windows_NT" not in told.read_text() and not (site.root / "ran.txt").exists()


def test_installed_hook_runs_from_a_folder_with_a_space(site):
    site.environment["AGENT_MODES_HOME"] = str(site.base / "my state")
    site.run("switch", "plan")
    site.run("install", "claude")
    settings = site.home / ".claude/settings.json"
    line = json.loads(settings.read_text())["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
    assert "\\" not in line and not line.startswith('"')
    environment = {name: value for name, value in site.environment.items() if name != "AGENT_MODES_HOME"}
    sent = payload(site, "claude", "Write", {"file_path": "a.py"})
    assert (
        verdict(subprocess.check_output(line, shell=True, input=sent, text=True, env=environment), "claude")
        == "deny"
    )
    site.run("uninstall", "claude")
    assert not settings.exists()


def test_output_in_a_pipe_is_utf_8(site):
    site.project_modes(mode("a", name="🧪 Tést"))
    assert "🧪 Tést".encode() in site.run("list", text=False).stdout


def in_a_console(site, script):
    options = {"cwd": site.root, "env": site.environment, "creationflags": subprocess.CREATE_NO_WINDOW}
    command = [sys.executable, "-c", script, COMMAND]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_console_is_told_to_obey_escapes(site):
    mode, shown = in_a_console(site, SHOW_STATUS).split(maxsplit=1)
    assert int(mode) & 4 and "Agent" in shown


def test_watch_takes_keys_from_its_console(site):
    asker = site.ask("plan")
    in_a_console(site, PRESS_Y_THEN_Q)
    assert outcome(asker) == "approved"


async def test_save_waits_for_a_reader(site, client):
    reader = site.project_modes(mode("a")).open()
    threading.Timer(1, reader.close).start()
    await client.ask("save", definition=mode("b"), scope="project")
    assert '"b"' in site.modes_file.read_text()


async def test_damaged_store_that_a_server_has_open(site, client):
    await client.ask("switch", mode="chat")
    for name in ("state.db", "state.db-wal"):
        with (site.state / name).open("r+b") as file:
            file.write(b"nonsense" * 20_000)
    assert site.run("can", "edit", "--path", "a").returncode == 1
    eventually(lambda: "The stored state was damaged" in site.run("status").stderr)
    assert (await client.ask("current"))["fellBackFrom"] == "(unknown)"

"""A temporary HOME, state folder and workspace, and ways to use them."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import pytest

from lsp_server.conversations.asker import Asker
from lsp_server.enforcement import checking
from lsp_server.enforcement.authorize import authorize
from lsp_server.policy.calls import Call
from lsp_server.system.folders import Folders
from lsp_server.workspace.host import Host
from tests.support import forking

PROJECT = Path(__file__).parents[2]
IS_WINDOWS = os.name == "nt"
COMMAND = str(Path(sys.executable).with_name("agent-modes.exe" if IS_WINDOWS else "agent-modes"))
# Seconds before a wait fails. No test depends on how long anything takes.
PATIENCE = 90 if os.environ.get("CI") else 15
_FORKABLE_OPTIONS = {"cwd", "input", "stdin", "text", "encoding", "errors", "timeout", "check"}


def mode(slug, *groups, **keys):
    return {
        "slug": slug,
        "name": slug.title(),
        "roleDefinition": f"You are {slug}.",
        "groups": [*groups],
        **keys,
    }


UNCONFINED = ["command", {"confine": False}]


def edit(pattern):
    return ["edit", {"fileRegex": pattern}]


def modes_text(*modes):
    return json.dumps({"customModes": modes}, indent=2)


def eventually(condition, describe=lambda: "the condition never held", patience=1):
    deadline, pause = time.monotonic() + PATIENCE * patience, 0.03
    while not (result := condition()):
        assert time.monotonic() < deadline, describe()
        time.sleep(pause)
        pause = min(pause * 1.3, 0.3)  # each look may start a process, which slows what is waited for
    return result


def git(folder, *arguments):
    if not shutil.which("git"):
        pytest.skip("git is missing")
    command = [
        "git",
        "-C",
        folder,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.invalid",
        *arguments,
    ]
    return subprocess.run(
        command, env={"PATH": os.environ["PATH"]}, check=True, capture_output=True, text=True
    ).stdout


def worktree(main, path):
    """Add a linked worktree to a checkout that has a commit."""
    git(main, "worktree", "add", "--quiet", "--detach", main / path)
    return (main / path).resolve()


def commit_all(folder):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        git(folder, *arguments)


class Site(ExitStack):
    def __init__(self, base, forks=False):
        super().__init__()
        self.forks = forks
        self.base = Path(base).resolve()
        self.root, self.home, self.state, self.system = (
            self.base / name for name in ("project", "home", "agent-modes", "etc")
        )
        for folder in (self.root / ".git", self.home):
            folder.mkdir(parents=True)
        self.modes_file = self.root / ".roomodes"
        self.programs = self.base / "programs"
        self.now = time.time()
        self.environment = {
            "PATH": os.pathsep.join([os.path.dirname(COMMAND), os.environ["PATH"]]),
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "AGENT_MODES_HOME": str(self.state),
        }
        if IS_WINDOWS:
            self.environment |= {
                name: os.environ[name] for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP")
            }
            self.environment |= {"USERPROFILE": str(self.home), "APPDATA": str(self.home / ".config")}

    def write(self, path, content):
        path = self.root / path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def project_modes(self, *modes):
        return self.write(self.modes_file, modes_text(*modes))

    def global_modes(self, *modes):
        return self.write(self.state / "custom_modes.yaml", modes_text(*modes))

    def settings(self, text):
        return self.write(self.state / "config.toml", text)

    # Through the real process.

    def program(self, env, **options):
        """The words that start `agent-modes`, given a process's options: a fork, where that is no different."""
        is_plain = options.keys() <= _FORKABLE_OPTIONS
        if self.forks and is_plain and forking.can_fork(env):
            return [*forking.launcher(), COMMAND]
        return [COMMAND]

    def run(self, *arguments, **options):
        options = {"cwd": self.root, "env": self.environment, "text": True, "timeout": PATIENCE, **options}
        options["env"] = self._for_command(arguments, options["env"])
        return subprocess.run(
            [*self.program(**options), *map(str, arguments)], capture_output=True, **options
        )

    def _for_command(self, arguments, environment):
        """Commands that look for agents get a PATH of our program and the test's own folders, never the machine's."""
        lists_agents = "install" in arguments and ("--all" in arguments or "--list" in arguments)
        if "doctor" not in arguments and not lists_agents:
            return environment
        folders = environment.get("PATH", "").split(os.pathsep)
        ours = [
            each for each in folders if each == os.path.dirname(COMMAND) or each.startswith(str(self.base))
        ]
        return environment | {"PATH": os.pathsep.join([*ours, str(self.programs)])}

    def fake_program(self, name, code):
        """Write a program that runs some Python, where `doctor` and `install` look for agents."""
        script = self.write(self.programs / f"{name}.fake", code)
        if IS_WINDOWS:
            return self.write(script.with_suffix(".cmd"), f'@"{sys.executable}" "{script}" %*\r\n')
        program = self.write(script.with_name(name), f'#!/bin/sh\nexec "{sys.executable}" "{script}" "$@"\n')
        program.chmod(0o755)
        return program

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def spawn(self, *arguments, **options):
        """Start the installed program itself, so that a test can signal or inspect its process."""
        options = {"cwd": self.root, "env": self.environment, "stdout": subprocess.PIPE, **options}
        options["env"] = self._for_command(arguments, options["env"])
        process = self.enter_context(subprocess.Popen([COMMAND, *map(str, arguments)], **options))
        self.callback(process.kill)
        return process

    def ask(self, slug, *flags):
        """An agent's request, from a process of its own. Returns once it is pending."""
        process = self.spawn("request-switch", slug, "--json", *flags)
        eventually(lambda: process.poll() is not None or self.json("approvals")["approvals"])
        return process

    # In this process, on a clock that moves only when a test moves `now`.

    def open(self, folder=None):
        """As another process would see the workspace."""
        folders = Folders(*map(str, (self.state, self.state, self.system, self.home)))
        return self.enter_context(Host(folders, lambda: self.now)).workspace(str(folder or self.root))

    @cached_property
    def workspace(self):
        return self.open()

    @property
    def session(self):
        return self.workspace.session("default")

    def switch(self, slug):
        return self.workspace.switch("default", slug)

    def mode(self, slug):
        return self.workspace.state().catalog.get(slug)

    def decide(self, tool, *paths, mode=None, **call):
        session = checking.in_mode(self.workspace, "default", mode)
        return checking.check(self.workspace, session, Call(tool, paths, **call))

    def authorize(self, call, **asker):
        return authorize(call, Asker(self.workspace, "default", **asker))

    def verdict(self, *arguments, **options):
        decision = self.decide(*arguments, **options)
        return f"{decision.decision}{'!' * decision.mandatory} {decision.rule}"


def outcome(process):
    return json.loads(process.communicate(timeout=PATIENCE)[0])["outcome"]

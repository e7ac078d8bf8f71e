"""The real programs that tests drive."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress

import pytest

from tests.support.site import PROJECT, eventually


def installed(path):
    """A program under `.tools/`. One that came with the machine is never used in its place."""
    program = PROJECT / ".tools" / path
    if not program.exists():
        pytest.skip(f"{program.name} is missing: run .ci/install-tools")
    return program


def from_system(name):
    return shutil.which(name) or pytest.skip(f"{name} is missing: run .ci/install-tools")


def unshare(flags):
    """The start of a command that runs in namespaces of its own."""
    command = [from_system("unshare"), flags]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        pytest.skip("this system does not allow user namespaces")
    return command


def start(site, command, **options):
    """Starts a process that is ended with the test, along with its children."""
    options = {"cwd": site.root, "env": site.environment, "stdin": subprocess.DEVNULL, **options}
    process = site.enter_context(subprocess.Popen(list(map(str, command)), start_new_session=True, **options))

    def end():
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)

    site.callback(end)
    return process


def socket_path(site):
    """Short enough for a Unix socket, which pytest's own folders are not."""
    return os.path.join(site.enter_context(tempfile.TemporaryDirectory()), "socket")


class Terminal:
    """A program in a tmux of its own."""

    def __init__(self, site, *command):
        self.site = site
        self.tmux = [from_system("tmux"), "-u", "-f", os.devnull, "-S", socket_path(site)]
        self.control("new-session", "-d", "-x", "120", "-y", "32", "-c", site.root, "env", *command)
        site.callback(subprocess.run, [*self.tmux, "kill-server"], capture_output=True)

    def control(self, *arguments):
        command = [*self.tmux, *map(str, arguments)]
        return subprocess.run(
            command, env=self.site.environment, check=True, capture_output=True, text=True
        ).stdout

    def screen(self):
        return self.control("capture-pane", "-p")

    def press(self, *keys):
        self.control("send-keys", *keys)

    def expect(self, text, present=True):
        eventually(
            lambda: (text in self.screen()) == present, lambda: f"{text!r}, {present=}:\n{self.screen()}"
        )

"""`network: false`, and the commands that Plan tries."""

import socket
import sys

import pytest

from lsp_server.system import kernel
from tests.support.confining import confined, is_stopped, succeeds
from tests.support.site import commit_all, mode
from tests.support.tools import socket_path, start

pytestmark = pytest.mark.posix

PROBE = """import os, socket, sys
def works(name, action):
    try:
        action()
        print(name)
    except OSError:
        pass
port, path, pid = int(sys.argv[1]), sys.argv[2], int(sys.argv[3])
works("tcp", lambda: socket.create_connection(("127.0.0.1", port)))
works("unix", lambda: socket.socket(socket.AF_UNIX).connect(path))
works("abstract", lambda: socket.socket(socket.AF_UNIX).connect("\\0" + path))
works("signal", lambda: os.kill(pid, 0))
works("own", lambda: socket.create_connection((server := socket.create_server(("127.0.0.1", 0))).getsockname()))
works("pair", socket.socketpair)
"""


@pytest.fixture
def probe(project):
    """A command that prints which of the test's own servers it can reach."""
    path, tcp = socket_path(project), project.enter_context(socket.create_server(("127.0.0.1", 0)))
    for address in (path, f"\0{path}"):
        project.enter_context(socket.create_server(address, family=socket.AF_UNIX))
    script, other = project.write(project.base / "probe.py", PROBE), start(project, ["sleep", "600"])
    return f"{sys.executable} {script} {tcp.getsockname()[1]} {path} {other.pid}"


def test_only_its_own_servers_can_be_reached(project, probe):
    project.global_modes(mode("offline", "read", "edit", ["command", {"network": False}]))
    assert succeeds(project, probe).split() == ["tcp", "unix", "abstract", "signal", "own", "pair"]
    for slug in ("offline", "plan"):
        assert succeeds(project, probe, "--mode", slug).split() == ["own", "pair"]
    assert project.decide("execute_command", command="curl https://example.invalid", mode="offline").confined
    assert "no network" in confined(project, "python -c 'exit(1)'", "--mode", "offline").stderr


def test_on_an_older_kernel_without_namespaces_there_are_no_sockets(project, probe):
    older = """import sys
from lsp_server import cli
from lsp_server.system import kernel
kernel._landlock_abi = lambda: 6
kernel._enter_own_network = lambda: 1 / 0
sys.exit(cli.main())"""
    script = project.write(project.base / "older.py", older)
    process = start(
        project, [sys.executable, script, "confine", "--mode", "plan", "--", *probe.split()], stdout=-1
    )
    assert process.stdout.read().split() == [b"pair"]


def test_plan_runs_a_test_and_changes_no_code_history_or_dependency(project):
    project.write("tests/test_app.py", "def test():\n    assert 1 == 2\n")
    project.write("node_modules/one/index.js", "")
    project.write(".gitignore", "node_modules/\n__pycache__/\n")
    commit_all(project.root)
    assert "1 failed" in confined(project, "pytest -q", "--mode", "plan").stdout
    assert (
        succeeds(project, "python -c 'import os; os.mkdir(\"node_modules/.cache\")'", "--mode", "plan") == ""
    )
    for script in (
        "echo x > src/app.py",
        "touch .git/new",
        "touch node_modules/one/new",
        "rm node_modules/one/*",
    ):
        assert is_stopped(project, script, "--mode", "plan"), script


@pytest.mark.parametrize(
    "command", ["npm test", "tsc --noEmit", "python3 -c 'print(1)'", "pytest -x > /tmp/out"]
)
def test_plan_and_spec_try_commands_where_they_can_be_held(site, monkeypatch, command):
    def verdict(slug="plan", **options):
        decision = site.decide("execute_command", command=command, mode=slug, **options)
        return decision.decision, decision.confined

    site.settings("features.spec_mode = true")
    assert verdict() == verdict("spec") == ("ask", True)
    assert {
        verdict("chat"),
        verdict("architect"),
        verdict(wraps_freely=False),
        verdict(can_be_wrapped=False),
    } == {("deny", False)}
    site.settings("features.plan_commands = false")
    assert verdict() == ("deny", False)
    site.settings("")
    monkeypatch.setattr(kernel, "can_isolate", lambda: False)
    assert verdict() == ("deny", False)


@pytest.mark.parametrize(
    "command",
    ["echo x > a.md", "pytest > out", "git commit -m x", "make; git checkout b", "ruff format", "eval $x"],
)
def test_evident_writes_are_still_denied_in_plan(site, command):
    site.write("a.py", "")
    assert site.decide("execute_command", command=command, mode="plan").decision == "deny"

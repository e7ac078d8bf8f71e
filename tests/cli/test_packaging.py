"""The package works away from the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support.marked import in_mode
from tests.support.site import PROJECT, commit_all
from tests.support.wire import frame


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, **options).stdout


@pytest.mark.posix
def test_copy_installed_from_a_wheel_or_from_git_checks_and_serves(tmp_path):
    source, installed, moved = tmp_path / "source", tmp_path / "installed", tmp_path / "moved"
    shutil.copytree(
        PROJECT, source, ignore=shutil.ignore_patterns(".*", "node_modules", "tests", "__pycache__")
    )
    run(sys.executable, "-m", "build", "--outdir", tmp_path, source)  # by way of the sdist
    commit_all(source)
    run(sys.executable, "-m", "venv", "--without-pip", installed)
    pip = [sys.executable, "-m", "pip", "--python", installed / "bin/python", "install", "--no-compile"]

    run(*pip, next(tmp_path.glob("*.whl")))
    source.rename(moved)
    assert_checks_and_serves(installed, tmp_path / "first")

    run(*pip, "--force-reinstall", "--no-deps", f"git+{moved.as_uri()}")
    shutil.rmtree(moved)
    assert_checks_and_serves(installed, tmp_path / "second")


def assert_checks_and_serves(installed, folder):
    folder.mkdir()
    (folder / ".roomodes").write_text(in_mode("slug: mine"))
    options = {"cwd": folder, "env": {"HOME": str(folder), "AGENT_MODES_HOME": str(folder / "state")}}
    assert json.loads(run(installed / "bin/agent-modes", "check", "--json", **options))["files"][0][
        "hostLoads"
    ]
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"id": 2, "method": "modes/switch", "params": {"mode": "mine"}},
        {"id": 3, "method": "modes/checkTool", "params": {"mode": "plan", "tool": "edit", "paths": ["a.md"]}},
        {"id": 4, "method": "shutdown"},
        {"method": "exit"},
    ]
    replies = run(installed / "bin/agent-modes", "serve", input=b"".join(map(frame, messages)), **options)
    assert b'"slug": "mine"' in replies and b"needs-approval" in replies

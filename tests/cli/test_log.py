"""The log, for finding out what went wrong."""

import json

from tests.support.wire import Wire


def test_server_logs_to_stderr_by_the_variable(site):
    with (site.base / "log").open("wb") as log:
        wire = Wire(site, stderr=log, env=site.environment | {"AGENT_MODES_LOG_LEVEL": "INFO"})
    wire.call("modes/switch", {"mode": "no\x1bsuch"})
    text = (site.base / "log").read_text()
    assert "Following the workspace" in text and "Refused (unknown-mode)" in text
    assert "\x1b" not in text and "Traceback" not in text


def test_server_is_silent_by_default(site):
    with (site.base / "log").open("wb") as log:
        wire = Wire(site, stderr=log)
    wire.call("modes/switch", {"mode": "nonsense"})
    assert (site.base / "log").read_text() == ""


def test_flags_send_it_to_a_file(site):
    log = site.base / "log"
    result = site.run("status", "--log-file", log, "--log-level", "debug")
    assert (result.returncode, result.stderr) == (0, "") and "Running status" in log.read_text()


def test_hook_logs_its_reply_and_denies_even_if_the_log_cannot_be_written(site):
    site.run("switch", "plan")
    call = json.dumps({"cwd": str(site.root), "tool_name": "Write", "tool_input": {"file_path": "a.py"}})
    for log in (site.base / "log", site.base / "no/such/log"):
        result = site.run("hook", "claude", "--log-file", log, input=call)
        assert result.returncode == 0 and '"deny"' in result.stdout
    assert "claude sent PreToolUse Write" in (site.base / "log").read_text()


def test_log_file_that_cannot_be_written_is_named(site):
    result = site.run("status", "--log-file", site.base / "no/such/log")
    assert result.returncode == 1 and "The log file" in result.stderr

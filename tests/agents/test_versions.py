"""Finding and judging each agent's version. Every program here is a fake."""

import os

import pytest

from lsp_server.agents import AGENTS
from lsp_server.install import versions
from lsp_server.system.programs import ProgramFailed, short_output_of


@pytest.fixture(autouse=True)
def only_fake_programs(site, monkeypatch):
    monkeypatch.setenv("PATH", str(site.programs))


def test_every_agent_is_in_the_table():
    assert AGENTS.keys() <= versions.SUPPORT.keys()


@pytest.mark.parametrize(
    ("program", "output", "version"),
    [
        ("codex", "WARNING: no helper in /tmp/1.2.3\ncodex-cli 0.177.3\n", (0, 177, 3)),
        ("opencode", "opencode v2.2.5\r\n", (2, 2, 5)),
        ("gemini", "Using node v22.1.0\n0.73.0-nightly.20261229.ab12\n", (0, 73, 0)),
        ("claude", "2.1.240 (Claude Code)\n", (2, 1, 240)),
        ("copilot", "GitHub Copilot CLI 1.0.83.\nRun 'copilot update' to check for updates.\n", (1, 0, 83)),
        ("code", "1.112.0\n07ff9d6178ede9a1bd12ad3399074d726ebe6e43\nx64\n", (1, 112, 0)),
        ("copilot", "copilot version: v1.34.0\n", None),
        ("pi", "pip 25.1.1\n", None),
        ("codex", "codex-cli 0.0.0\n", None),
        ("qwen", "0.24.4\n1.0.0\n", None),
        ("qwen", "", None),
        pytest.param("qwen", "1.2." + "9" * 5_000, None, id="long number"),
    ],
)
def test_forms_of_output(program, output, version):
    assert versions.parse(output, program) == version


@pytest.mark.parametrize(
    ("agent", "version", "status", "words"),
    [
        ("opencode", (1, 19, 5), "ok", "tried with 1.19.5 and 2.2.5"),
        ("opencode", (2, 10, 0), "ok", "Its version is 2.10.0"),
        ("opencode", (3, 0, 0), "problem", "3.x may skip the hook"),
        ("opencode", (1, 2, 30), "problem", "Upgrade it to 1.19.5"),
        ("qwen", (0, 100, 0), "ok", "tried with 0.24.4"),
        ("pi", (1, 0, 0), "ok", "tried with 1.11.0"),
        ("pi", (0, 73, 1), "problem", "Upgrade it to 1.0.0"),
        ("claude", (2, 1, 295), "note", "never tried"),
        ("claude", (2, 1, 294), "problem", "if the hook times out"),
        ("cursor", (2, 4, 0), "problem", "follows the docs of 3.x"),
    ],
)
def test_judgement(agent, version, status, words):
    verdict = versions.judge(versions.SUPPORT[agent], version)
    assert verdict[0] == status and words in verdict[1]


def test_installed_version(site, monkeypatch):
    site.fake_program("opencode", "print('1.19.5')")
    site.fake_program("next", "import sys; print('opencode v2.2.5', file=sys.stderr)")
    monkeypatch.chdir(site.base)
    assert versions.installed_version("opencode") == (1, 19, 5)
    assert versions.installed_version("opencode", os.path.join("programs", "next")) == (2, 2, 5)


@pytest.mark.parametrize(
    ("code", "why"),
    [
        (None, "There is no qwen on PATH"),
        ("print('0.24.4'); raise SystemExit(3)", "exit code 3"),
        ("import os; os.write(1, b'\\x1b]0;title\\x07\\xff')", "did not name a release"),
        ("input(); print('0.24.4')", "exit code 1"),
    ],
    ids=["missing", "fails", "noise", "wants input"],
)
def test_unknown_version_is_a_note(site, code, why):
    if code:
        site.fake_program("qwen", code)
    status, message = versions.check("qwen")
    assert status == "note" and why in message and message.isprintable()
    assert versions.installed_version("qwen") is None


def test_program_that_never_answers_is_given_up(site):
    program = site.fake_program("qwen", "import time; time.sleep(600)")
    with pytest.raises(ProgramFailed, match="took too long"):
        short_output_of([str(program)], folder=str(site.home), seconds=0)


@pytest.mark.posix
def test_child_that_stays_behind_is_not_waited_for(site):
    stay = "os.fork() or [time.sleep(0.1) for _ in range(300) if not os.path.exists('done')]"
    site.fake_program("qwen", f"import os, time; print('0.24.4', flush=True); {stay}")
    version = versions.installed_version("qwen")
    site.write(site.home / "done", "")
    assert version == (0, 24, 4)


def test_doctor_asks_the_connected_agents_once_and_at_the_same_time(site):
    for name, other in (("qwen", "gemini"), ("gemini", "qwen")):
        wait = f"open('{name}', 'x')\nwhile not os.path.exists('{other}'): time.sleep(0.05)"
        site.fake_program(name, f"import os, time\n{wait}\nprint('9.0.0')")
        site.run("install", name)
    site.run("install", "qwen", "--shared")
    site.fake_program("kilo", "open('kilo', 'x')")
    result = site.run("doctor")
    said = [line.split()[:2] for line in result.stdout.splitlines() if "Its version is 9.0.0" in line]
    assert said == [["problem", "gemini:"], ["problem", "qwen:"]]
    assert result.returncode == 1 and not (site.home / "kilo").exists()

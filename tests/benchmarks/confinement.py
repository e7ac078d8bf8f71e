"""What confinement adds to a command's start, to each of its calls, and to a real test suite."""

import subprocess
import sys
from collections import defaultdict
from statistics import median

from tests.benchmarks.driver import new_site, timed
from tests.support.site import COMMAND, PROJECT, commit_all, edit, git, mode

SIZES = (1_000, 10_000, 100_000)
TESTER = mode("tester", edit("^tests/"), "command")
DENYING = mode("denying", edit("^tests/"), "command", deny={"read": [".env*"]})
MODES = {
    "Only `^tests/`": TESTER,
    "Only `\\.md$`": mode("writer", edit(r"\.md$"), "command"),
    "Only `^tests/`, and `.env*` denied": DENYING,
}

CALLS = {
    "Reading a file": "open('src/a.py').close()",
    "Rewriting a file": "open('tests/a.py', 'w').close()",
    "Making a file": "open(f'tests/{os.getpid()}-{number}', 'w').close()",
    "Making a file in an ignored folder": "open(f'build/{os.getpid()}-{number}', 'w').close()",
    "Making a temporary file": "open(f'{temporary}/{os.getpid()}-{number}', 'w').close()",
}
_TIMING = """import os, tempfile, time
temporary, start = tempfile.gettempdir(), time.perf_counter()
for number in range(1000):
    {call}
print(time.perf_counter() - start)
"""
SUITE = [sys.executable, "-m", "pytest", "-q", "tests/core/test_shell.py", "tests/core/test_spellings.py"]


def confinement():
    cells = defaultdict(list)
    for size in SIZES:
        for name, cell in _starts(size).items():
            cells[name].append(cell)
    _print_table(["Added to the start, ms", *(f"{size:,} files" for size in SIZES)], cells)
    _print_table(["Added to a call, ms", "Only `^tests/`", "And `.env*` denied"], _calls())
    _print_table(["A test suite, s", "Unconfined", "Only `^tests/`", "And `.env*` denied"], _suite())


def _print_table(heads, rows):
    print(f"\n| {' | '.join(heads)} |\n{'|---' * len(heads)}|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def _confined(chosen, *command):
    return [COMMAND, "confine", "--mode", chosen["slug"], "--", *command]


def _run(site, command):
    return subprocess.run(
        command, cwd=site.root, env=site.environment, check=True, capture_output=True
    ).stdout


def _medians(site, commands, rounds):
    samples = defaultdict(list)
    for _ in range(rounds):
        for name, command in commands.items():
            with timed(samples[name]):
                _run(site, command)
    return {name: median(times) for name, times in samples.items()}


def _starts(size):
    with new_site() as site:
        for number in range(size):
            top = "tests" if number % 100 < 20 else "src"
            site.write(f"{top}/{number // 1000}/{number // 20}/{number}.{'py' if number % 10 else 'md'}", "")
        site.write(".env", "")
        site.project_modes(*MODES.values())
        commit_all(site.root)
        commands = {name: _confined(each, "true") for name, each in MODES.items()}
        times = _medians(site, {**commands, "true": ["true"], "Python": [sys.executable, "-c", "pass"]}, 11)
    added = {name: times[name] - times["true"] for name in MODES}
    return {name: f"{time:.0f} ({time / times['Python']:.1f} times)" for name, time in added.items()}


def _calls():
    with new_site() as site:
        for name in ("src/a.py", "tests/a.py", "build/a", ".env"):
            site.write(name, "")
        site.write(".gitignore", "build\n")
        site.project_modes(TESTER, DENYING)
        commit_all(site.root)

        def milliseconds(command):  # the seconds for a thousand
            return median(float(_run(site, command)) for _ in range(5))

        rows = {}
        for name, call in CALLS.items():
            script = [sys.executable, "-c", _TIMING.format(call=call)]
            plain = milliseconds(script)
            rows[name] = [
                f"{milliseconds(_confined(each, *script)) - plain:.2f}" for each in (TESTER, DENYING)
            ]
        return rows


def _suite():
    with new_site() as site:
        (site.root / ".git").rmdir()
        git(site.root, "clone", PROJECT, ".")
        site.write(".env", "")
        site.project_modes(TESTER, DENYING)
        commands = {"": SUITE} | {each["slug"]: _confined(each, *SUITE) for each in (TESTER, DENYING)}
        times = _medians(site, commands, 5)
    return {"Two files of our own tests": [f"{time / 1000:.1f}" for time in times.values()]}

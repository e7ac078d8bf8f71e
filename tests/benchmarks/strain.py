"""The worst cases: broken syntax, files over a limit, and files that grow."""

import os
import time
from statistics import median, quantiles

from tests.benchmarks.driver import OURS, Server, modes_file, new_site, timed
from tests.support.hostile import GROWING, HERE_DOCUMENT, OVER, add_sessions, another_process_saving, capped
from tests.support.payloads import hook
from tests.support.site import edit, mode


def while_the_syntax_is_broken(count):
    """Each keystroke then has the whole file checked. Decisions are asked for until its diagnostics come."""
    with new_site() as site:
        text = site.write(".roomodes", modes_file(count, as_json=False)).read_text()
        server, line, keystrokes, decisions = Server(site, OURS), text.count("\n"), [], []
        server.open(text)
        time.sleep(2)
        for _ in range(15):
            with timed(keystrokes):
                server.replace(line, 0, 0, "]")
                server.until(lambda message: message.get("params", {}).get("version") == server.version)
        for _ in range(300):
            for _ in range(5):
                server.replace(line, 0, 0, "]")
            time.sleep(0.01)
            with timed(decisions):
                assert server.call("modes/checkTool", {"tool": "read_file"})["decision"] == "allow"
    return median(keystrokes), median(decisions), quantiles(decisions, n=20)[-1]


def seconds(site, expected, *arguments):
    samples = []
    for _ in range(3):
        with timed(samples):
            result = site.run(*arguments, preexec_fn=capped, timeout=None)
        assert expected in result.stdout + result.stderr, arguments
    return median(samples) / 1000


def refusals():
    for name, text in OVER.items():
        with new_site() as site:
            site.write(".roomodes", text)
            yield name, seconds(site, "too-large", "check", "--json")
    for name, make in (("a FIFO", os.mkfifo), ("a device", lambda path: os.symlink("/dev/zero", path))):
        with new_site() as site:
            make(site.modes_file)
            yield name, seconds(site, "Not a regular file", "check")
    with new_site() as site:
        site.project_modes(mode("a", edit("((a*)*)*b")))
        yield "runaway pattern", seconds(site, "regex-timeout", "can", "edit", "--path", "aa", "--mode", "a")


def growth():
    with new_site() as site:

        def checking(text):
            site.write(".roomodes", text)
            return seconds(site, '"files"', "check", "--json")

        for name, make in GROWING.items():
            yield name, checking(make(1)), checking(make(10))


def hook_times():
    """The hook on a shell command, in milliseconds."""
    for name, command, sessions in (
        ("An ordinary hook call", "ls", 0),
        ("The same, among 10,000 sessions", "ls", 10_000),
        ("A here-document of 1.3 MB", HERE_DOCUMENT, 0),
    ):
        with new_site() as site:
            add_sessions(site, sessions)
            samples = []
            for _ in range(9):
                with timed(samples):
                    assert hook(site, "claude", "Bash", {"command": command}) is None
            yield name, median(samples)


def decision_while_a_save_waits():
    with new_site() as site:
        server, samples = Server(site, OURS), []
        server.call("modes/current", {})
        with another_process_saving(site):
            server.send(id="save", method="modes/save", params={"definition": mode("a"), "scope": "project"})
            for _ in range(100):
                with timed(samples):
                    server.call("modes/checkTool", {"tool": "read_file"})
    return "`modes/checkTool` while `modes/save` waits for its turn", median(samples)


def under_strain():
    print("\n| With broken syntax, ms | 10 modes | 100 modes | 1,000 modes |\n|---|---|---|---|")
    names = ("Keystroke to diagnostics", "`modes/checkTool` amid edits, median", "The same, 95th percentile")
    for name, *row in zip(names, *map(while_the_syntax_is_broken, (10, 100, 1_000)), strict=True):
        print(f"| {name} | {' | '.join(f'{each:.1f}' for each in row)} |")
    print("\n| | ms |\n|---|---|")
    for name, taken in (*hook_times(), decision_while_a_save_waits()):
        print(f"| {name} | {taken:.1f} |", flush=True)
    name, taken = max(refusals(), key=lambda row: row[1])
    print(f"| The slowest refusal of a file over a limit ({name}) | {taken * 1000:,.0f} |", flush=True)
    name, small, large = max(growth(), key=lambda row: row[2] / row[1])
    print(f"\nTen times the content takes at most {large / small:.1f} times as long to check ({name}).")

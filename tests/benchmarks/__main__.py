"""`make bench`. Prints the tables of `docs/performance.md`. Linux only: it reads /proc.

Arguments: `peer`, `alone`, `recording`, `confinement` or `strain` for one part,
and `--quick` for one round against the peer.
"""

import json
import subprocess
import sys
import time
from collections import defaultdict
from statistics import median, quantiles

from tests.benchmarks.confinement import confinement
from tests.benchmarks.driver import OURS, Server, modes_file, new_site, timed
from tests.benchmarks.recording import recording
from tests.benchmarks.strain import under_strain
from tests.support.site import COMMAND, PROJECT

SIZES = (10, 100, 1_000)
ROWS = KEYSTROKE, IN_PROSE, CPU, HOVER, COMPLETION, START, MEMORY = (
    "Diagnostics after a keystroke, ms",
    "The same after a new line of prose, ms",
    "CPU for a keystroke, ms",
    "Hover after an edit, ms",
    "Completion after an edit, ms",
    "First diagnostics after the start, ms",
    "Peak memory, MB",
)
FILES = {
    "YAML": {"as_json": False},
    "JSON": {"as_json": True},
    "YAML, with a hint in each mode": {"as_json": False, "has_hints": True},
}

PEER = [PROJECT / ".tools/peer/node_modules/.bin/yaml-language-server", "--stdio"]
PEER_SETTINGS = {
    "yaml": {
        "schemaStore": {"enable": False},
        "validate": True,
        "hover": True,
        "completion": True,
        "schemas": {(PROJECT / "schemas/roomodes.schema.json").as_uri(): [".roomodes"]},
    }
}
EMPTY_PYGLS = """
from pygls.lsp.server import LanguageServer
server = LanguageServer("empty", "1")
server.feature("empty")(lambda params: None)
server.start_io()
"""


def editing_session(command, count, samples, as_json, has_hints=False):
    """Types into a misspelt group in the middle of the file. Each keystroke makes text that was never seen."""
    lines = modes_file(count, as_json, has_hints).split("\n")
    line = [at for at, text in enumerate(lines) if text.strip('-", ') == "mcp"][count // 2]
    key_line = max(at for at in range(line) if "whenToUse" in lines[at])
    key = key_line, lines[key_line].index("when") + 1
    lines[line] = lines[line].replace("mcp", "mcpq")
    start = lines[line].index("mcpq")
    end = start + 4
    with new_site() as site:
        text = site.write(".roomodes", "\n".join(lines)).read_text()
        server = Server(site, command, PEER_SETTINGS)
        server.open(text)
        server.diagnosed(line, end + as_json)
        samples[START].append((time.perf_counter() - server.started) * 1000)

        def keystroke():
            nonlocal end
            server.replace(line, end, end, "q")
            end += 1

        def asked(feature, line, character):
            place = {"textDocument": {"uri": server.uri}, "position": {"line": line, "character": character}}
            return json.dumps(server.call(f"textDocument/{feature}", place))

        assert "when to ask" in asked("hover", *key)
        time.sleep(1)
        for _ in range(5):
            before = server.cpu()
            with timed(samples[KEYSTROKE]):
                keystroke()
                server.diagnosed(line, end + as_json)
            samples[CPU].append((server.cpu() - before) * 1000)
            for name, feature, place, expected in (
                (HOVER, "hover", key, "when to ask"),
                (COMPLETION, "completion", (line, start + 1), "command"),
            ):
                time.sleep(0.05)
                with timed(samples[name]):
                    keystroke()
                    assert expected in asked(feature, *place), (command, feature)
                keystroke()
                server.diagnosed(line, end + as_json)
            time.sleep(0.05)
        if not as_json:  # a new line moves the diagnostic, which shows that the answer is for the new text
            for added in range(1, 6):
                with timed(samples[IN_PROSE]):
                    server.replace(key_line + 2, 0, 0, f"      line {added}\n")
                    server.diagnosed(line + added, end)
                time.sleep(0.05)
        samples[MEMORY].append(server.memory())


def against_the_peer(rounds):
    for title, file in FILES.items():
        cells = defaultdict(list)
        for count in SIZES:
            ours, peer = defaultdict(list), defaultdict(list)
            for _ in range(rounds):
                editing_session(OURS, count, ours, **file)
                editing_session(PEER, count, peer, **file)
            for name in filter(ours.get, ROWS):
                cells[name].append(f"{median(ours[name]):,.0f} ({median(peer[name]):,.0f})")
        sizes = " | ".join(f"{count:,} modes" for count in SIZES)
        print(f"\n| {title} | {sizes} |\n|---|---|---|---|")
        print("\n".join(f"| {name} | {' | '.join(row)} |" for name, row in cells.items()), flush=True)


def on_its_own(count):
    with new_site() as site:
        site.write(".roomodes", modes_file(count, as_json=False))
        site.run("switch", "mode-5")
        ours, empty, samples = (
            Server(site, OURS),
            Server(site, [sys.executable, "-c", EMPTY_PYGLS]),
            defaultdict(list),
        )
        for number in range(1_000):
            call = {"tool": "write_to_file", "paths": [f"part{5 + number % 2}/{number}.md"]}
            with timed(samples["check"]):
                assert ours.call("modes/checkTool", call)["decision"] == ("deny" if number % 2 else "ask")
            with timed(samples["empty"]):
                empty.call("empty", call)
        yield "`modes/checkTool`, ms", samples["check"], samples["empty"]

        def hook(tool, **arguments):
            payload = {"session_id": "a", "cwd": str(site.root), "tool_name": tool, "tool_input": arguments}
            return [COMMAND, "hook", "claude"], json.dumps(payload).encode()

        processes = {
            "bare": ([sys.executable, "-c", "pass"], b""),
            "Hook, a read": hook("Read", file_path="a.py"),
            "Hook, an edit that matches a pattern": hook("Write", file_path="part5/a.md"),
            "Hook, an edit that is denied": hook("Write", file_path="a.py"),
            "Hook, a shell command that reads": hook("Bash", command="cd src && rg -n x | head"),
            "`status`": ([COMMAND, "status", "--short"], b""),
        }
        for _ in range(30):
            for name, (command, payload) in processes.items():
                with timed(samples[name]):
                    output = subprocess.check_output(
                        command, input=payload, cwd=site.root, env=site.environment
                    )
                assert (b"does not match" in output) == ("denied" in name) and b"doctor" not in output
        for name in list(processes)[1:]:
            yield f"{name}, ms", samples[name], samples["bare"]

        for number in range(100):
            time.sleep(0.013 * (number % 7))
            with timed(samples["switch"]):
                site.now = time.time()
                site.switch(("plan", "chat")[number % 2])
                ours.until(lambda message: message.get("method") == "modes/didSwitch")
        yield (
            "A switch seen by another process, 95th percentile, ms",
            [quantiles(samples["switch"], n=20)[-1]],
            None,
        )
        ours.open(site.modes_file.read_text())
        time.sleep(2)
        before = ours.cpu()
        time.sleep(10)
        yield "Idle CPU, %", [(ours.cpu() - before) * 10], None


def alone():
    cells = defaultdict(list)
    for count in (10, 1_000):
        for name, samples, base in on_its_own(count):
            ratio = f" ({median(samples) / median(base):.1f} times)" if base else ""
            cells[name].append(f"{median(samples):.3g}{ratio}")
    print("\n| | 10 modes | 1,000 modes |\n|---|---|---|")
    print("\n".join(f"| {name} | {' | '.join(row)} |" for name, row in cells.items()))


if __name__ == "__main__":
    parts = {
        "peer": lambda: against_the_peer(rounds=1 if "--quick" in sys.argv else 5),
        "alone": alone,
        "recording": recording,
        "confinement": confinement,
        "strain": under_strain,
    }
    for name in [each for each in parts if each in sys.argv] or parts:
        parts[name]()

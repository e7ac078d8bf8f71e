"""What the two hooks round a call take, while they record its changes."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from statistics import median

from tests.benchmarks.driver import new_site, timed
from tests.support.site import COMMAND, commit_all

SIZES = (1_000, 10_000, 100_000)
CALLS = {
    "An edit": ("Edit", {"file_path": "src/0/0/0.py"}, 1),
    "A command that changes one file": ("Bash", {"command": "python3 generate.py"}, 1),
    "A command that changes 100 files": ("Bash", {"command": "python3 generate.py"}, 100),
}
FIRST = "The first command in a checkout"


def recording():
    cells = defaultdict(list)
    for size in SIZES:
        samples = _measured(size)
        bare = median(samples.pop("bare"))
        for name, times in samples.items():
            cells[name].append(f"{median(times):,.0f} ({median(times) / bare:.1f} times)")
    print(f"\n| Both hooks, ms | {' | '.join(f'{size:,} files' for size in SIZES)} |\n|---|---|---|---|")
    print("\n".join(f"| {name} | {' | '.join(row)} |" for name, row in cells.items()))


def _measured(size):
    with new_site() as site:
        files = [site.write(f"src/{n // 1000}/{n // 20}/{n}.py", f"x = {n}\n" * 200) for n in range(size)]
        commit_all(site.root)
        site.run("status")
        samples = defaultdict(list)

        def hook(event, tool, input, times):
            payload = {"hook_event_name": event, "session_id": "a", "tool_name": tool, "tool_input": input}
            options = {"input": json.dumps(payload).encode(), "cwd": site.root, "env": site.environment}
            with timed(times):
                assert subprocess.check_output([COMMAND, "hook", "claude"], **options) == b""

        def call(name, tool, input, count):
            times = []
            hook("PreToolUse", tool, input, times)
            for file in files[:count]:
                file.write_text(file.read_text() + "y = 1\n")
            hook("PostToolUse", tool, input, times)
            samples[name].append(sum(times))

        call(FIRST, *CALLS["A command that changes one file"])
        for _ in range(15):
            for name, about in CALLS.items():
                call(name, *about)
                time.sleep(0.1)
            with timed(samples["bare"]):
                subprocess.run([sys.executable, "-c", "pass"], env=site.environment, check=True)
        listed = site.json("changes")
        assert (len(listed["changes"]), listed["gaps"]) == (100, [])
        return samples

"""What confining a command adds to its start."""

import subprocess
from collections import defaultdict
from statistics import median

from tests.benchmarks.driver import new_site, timed
from tests.support.confining import CONFINED
from tests.support.site import COMMAND, commit_all, edit, mode

SIZES = (1_000, 10_000, 100_000)
MODES = {
    "Only `^tests/`": mode("folder", edit("^tests/"), CONFINED),
    "Only `\\.md$`, a tenth of the files": mode("files", edit(r"\.md$"), CONFINED),
    "Only `^tests/`, and `.env*` denied": mode(
        "denying", edit("^tests/"), CONFINED, deny={"read": [".env*"]}
    ),
}


def confinement():
    cells = defaultdict(list)
    for size in SIZES:
        for name, added in _measured(size).items():
            cells[name].append(f"{added / 1000:.2f}")
    print(f"\n| Seconds added | {' | '.join(f'{size:,} files' for size in SIZES)} |\n|---|---|---|---|")
    print("\n".join(f"| {name} | {' | '.join(row)} |" for name, row in cells.items()))


def _measured(size):
    with new_site() as site:
        for number in range(size):
            top = "tests" if number % 100 < 20 else "src"
            site.write(f"{top}/{number // 1000}/{number // 20}/{number}.{'py' if number % 10 else 'md'}", "")
        site.write(".env", "")
        site.project_modes(*MODES.values())
        commit_all(site.root)
        commands = {
            name: [COMMAND, "confine", "--mode", each["slug"], "--", "true"] for name, each in MODES.items()
        }
        samples = defaultdict(list)
        for _ in range(11):
            for name, command in {**commands, "true": ["true"]}.items():
                with timed(samples[name]):
                    subprocess.run(command, cwd=site.root, env=site.environment, check=True)
        return {name: median(samples[name]) - median(samples["true"]) for name in MODES}

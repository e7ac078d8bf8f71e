"""Files that are over a limit, and files that grow up to one."""

import json
import resource
import sqlite3
from contextlib import closing, contextmanager

from tests.support.marked import in_mode
from tests.support.site import edit, mode, modes_text

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
OVER = {
    "deep JSON": "[" * 1_000_000,
    "deep YAML": "a: " + "[" * 1_000_000,
    "deep dashes": "- " * 1_000_000,
    "alias bomb": BOMB,
    "deep aliases": "a0: &a0 []\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100)),
    "many values": "a: [" + "1," * 600_000 + "]",
    "many values in JSON": "[" + "1," * 600_000 + "1]",
    "many lists": "a: [" + "[]," * 600_000 + "]",
    "huge line": in_mode("name: " + "x" * 9_000_000),
    "many modes": modes_text(*(mode(f"m{number}") for number in range(5_001))),
    "many mistakes": in_mode("groups: [" + "raed," * 490_000 + "]"),
    "aliases of a long text": f"text: &text {'x' * 1_000_000}\ncustomModes:\n"
    + "".join(f"- {{slug: m{n}, name: M, roleDefinition: *text, groups: []}}\n" for n in range(300)),
    "long pattern": modes_text(mode("a", edit("a" * 4_097))),
}
# Each takes a size, of which 10 is still under the limits.
GROWING = {
    "modes": lambda size: modes_text(*(mode(f"m{number}", "read") for number in range(500 * size))),
    "long text": lambda size: in_mode("name: " + "x — " * 100_000 * size),
    "mistakes on one line": lambda size: json.dumps(
        {"customModes": [mode(f"m_{number}", "raed", "x" * 400) for number in range(500 * size)]}
    ),
    "unknown keys": lambda size: in_mode("\n".join(f"key{number}: 1" for number in range(2_000 * size))),
    "repeated groups": lambda size: in_mode("groups: [" + "read, " * 2_000 * size + "]"),
    "unknown groups": lambda size: in_mode("groups:" + "\n  - raed" * 2_000 * size),
    "repeated keys in JSON": lambda size: '{"customModes": [], ' + '"a": 1, ' * 2_000 * size + '"b": 1}',
    "silenced warnings": lambda size: in_mode(
        "\n".join(f"key{number}: 1  # agent-modes: ignore" for number in range(2_000 * size))
    ),
    "look-alike characters": lambda size: in_mode("enabledTools: [" + "a,\u00a0" * 1_000 * size + "]"),
    "spaces in a comment": lambda size: in_mode("name: a #b" + " " * 20_000 * size + "c"),
}
HERE_DOCUMENT = "cat > notes.md <<EOF\n" + "Some words on a line.\n" * 60_000 + "EOF"


def add_sessions(site, count):
    """Copies of the default session, made at once."""
    site.run("status")
    with closing(sqlite3.connect(site.state / "state.db")) as store, store:
        columns = "workspace, name, slug, last_mode, fallen"
        copy = "SELECT workspace, ?, slug, last_mode, fallen FROM sessions WHERE rowid = 1"
        store.executemany(f"INSERT INTO sessions ({columns}) {copy}", [(f"s{n}",) for n in range(count)])


@contextmanager
def another_process_saving(site):
    with closing(sqlite3.connect(site.state / "saving.lock", isolation_level=None)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        yield


def capped():
    """A cap, not a stopwatch: work that grew without bound would hit it on any machine."""
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

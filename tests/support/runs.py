"""Background runs, through the real process."""

import json
import sys
from pathlib import Path

from tests.support.site import PROJECT, eventually


class Runs:
    def __init__(self, site):
        self.site = site

    def configure(self, command, more="", **keys):
        entry = ", ".join(
            f"{key} = {json.dumps(value)}" for key, value in {"command": command, **keys}.items()
        )
        self.site.settings(f"{more}\n[agents]\nagent = {{ {entry} }}")

    def use_fake(self, more="", *arguments):
        self.configure([sys.executable, str(PROJECT / "tests/runs/fake_agent.py"), *arguments], more)

    def do(self, *arguments):
        result = self.site.run("run", *arguments, timeout=None)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def refused(self, *arguments):
        result = self.site.run("run", *arguments, timeout=None)
        assert result.returncode == 1 and "Traceback" not in result.stderr
        return result.stderr

    def start(self, *arguments):
        return [run["id"] for run in json.loads(self.do("start", *arguments, "--json"))["runs"]]

    def finished(self, *arguments):
        """Start one run, and return its id once it has finished."""
        [id] = self.start(*arguments)
        self.until(id, "finished")
        return id

    def show(self, id):
        return self.site.json("run", "show", id)

    def until(self, id, status):
        def worktree():
            run = self.show(id)
            return run["status"] == status and Path(run["worktree"])

        return eventually(worktree, lambda: (self.show(id), self.do("logs", id)), patience=3)

    def processes(self):
        """The command lines of those that work in this test's folders, by id."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if (process / "cwd").resolve().is_relative_to(self.site.base):
                    found[int(process.name)] = (process / "cmdline").read_text()
            except OSError:
                continue
        return found

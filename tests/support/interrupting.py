"""Signalling `agent-modes` at a chosen step."""

import json
import subprocess
import sys
from pathlib import Path


class Interrupter:
    def __init__(self, site):
        self.log = site.base / "said"
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [sys.executable, Path(__file__).with_name("interrupter.py")]
        errors = site.enter_context(self.log.open("a"))
        self.process = site.enter_context(
            subprocess.Popen(command, cwd=site.root, env=site.environment, stderr=errors, **pipes)
        )

    def run(self, *arguments, sending=0, at=0):
        self.log.write_text("")
        print(json.dumps([sending, at, arguments]), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

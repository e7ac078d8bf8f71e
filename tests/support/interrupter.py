"""Runs `agent-modes` once for each line of its input, and signals it at a chosen step.

A line is `[signal, step, arguments]`. A step is anything that Python audits, such as opening or renaming a file.
The reply is the number of steps taken, or null if the process did not live to count them.
"""

import json
import os
import sys

from lsp_server import cli
from lsp_server.cli.commands import changes, modes, runs  # noqa: F401  # imported once, before the forks


def interrupted(signal, step, arguments, report):
    taken = 0

    def count(event, _):
        nonlocal taken
        if event == "open" or (event.startswith(("os.", "subprocess.")) and event != "os.kill"):
            taken += 1
            if taken == step:
                os.kill(os.getpid(), signal)

    sys.argv[1:] = arguments
    os.dup2(2, 1)
    sys.addaudithook(count)
    try:
        cli.main()
        os.write(report, str(taken).encode())
    finally:
        os._exit(0)


for line in sys.stdin:
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        interrupted(*json.loads(line), writing)
    os.close(writing)
    os.waitpid(child, 0)
    print(os.read(reading, 20).decode() or "null", flush=True)
    os.close(reading)

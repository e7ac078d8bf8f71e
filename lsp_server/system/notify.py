"""Reaching a user who is looking elsewhere."""

import os
import re
import sys
from collections.abc import Sequence


def notify(command: Sequence[str], title: str, *, workspace: str, agent: str = "", id: str = "") -> None:
    """Start the `notify_command` setting without waiting for it. Its failure fails no request."""
    if not command:
        return
    from subprocess import DEVNULL, Popen
    from threading import Thread

    from lsp_server.system.programs import runnable

    try:
        command = runnable(command)
        if command[0].lower().endswith((".bat", ".cmd")):  # no quoting keeps cmd.exe from acting on these
            title = re.sub(r'["&|<>^%!()]', " ", title)
        about = {"AGENT_MODES_AGENT": agent, "AGENT_MODES_WORKSPACE": workspace, "AGENT_MODES_ID": id}
        process = Popen(
            [*command, title], env=os.environ | about, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL
        )
    except (OSError, ValueError) as error:
        print(f"agent-modes: notify_command could not be run: {error}", file=sys.stderr)
    else:
        Thread(target=process.wait, daemon=True).start()

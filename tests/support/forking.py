"""A quick way to start `agent-modes`: as a fork of one process that has already imported it."""

import atexit
import os
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_LOCALE = {"LANG": "C.UTF-8"}
# The interpreter and the loader read these only as they start.
_READ_AT_START = ("LANG", "LC_", "PYTHON", "LD_")


def can_fork(environment):
    """Whether a fork would behave as the installed program does, in this environment."""
    read_at_start = {name: value for name, value in environment.items() if name.startswith(_READ_AT_START)}
    return sys.platform == "linux" and read_at_start == _LOCALE


@cache
def launcher():
    """Return the words to put before an `agent-modes` command. The first call starts the server."""
    stack = ExitStack()
    atexit.register(stack.close)
    folder = stack.enter_context(tempfile.TemporaryDirectory())
    path = os.path.join(folder, "socket")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen()
        server = subprocess.Popen(
            [sys.executable, "-P", _HERE / "fork_server.py", str(listener.fileno())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            cwd=folder,
            env={**_LOCALE, "HOME": folder},
        )
    stack.enter_context(server)
    # Waiting here keeps the imports out of the first command's time-out.
    assert server.stdout.readline() == b"ready\n", "the fork server did not start"
    return (sys.executable, "-I", "-S", str(_HERE / "fork_client.py"), path)

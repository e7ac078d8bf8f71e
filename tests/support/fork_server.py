"""Imports the whole package once, then forks an `agent-modes` for each connection from `fork_client.py`.

Each fork takes its caller's arguments, environment, folder and streams, and ends when its caller does.
The argument is the descriptor of a listening socket. The server ends when its input closes.
"""

import atexit
import gc
import marshal
import os
import pkgutil
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module

from lsprotocol import converters

import lsp_server
from lsp_server import cli

SUPERVISOR = "lsp_server.runs.supervisor"


def preload():
    for module in pkgutil.walk_packages(lsp_server.__path__, "lsp_server."):
        if not module.name.endswith("__main__"):
            with suppress(Exception):  # a fork that needs the module will meet the error again
                import_module(module.name)
    converters.get_converter()  # the first one resolves every annotation in lsprotocol
    gc.freeze()


def fork_supervisors_too(path):
    """Send a run's supervisor through this server as well, since its imports are the slowest of all."""
    client = [sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "fork_client.py"), path]

    class Popen(subprocess.Popen):
        def __init__(self, command, *arguments, **options):
            if command[:4] == [sys.executable, "-P", "-m", SUPERVISOR]:
                command = [*client, *command[3:]]
            super().__init__(command, *arguments, **options)

    subprocess.Popen = Popen


def serve(listener):
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        with listener.accept()[0] as caller:
            if os.fork() == 0:
                try:
                    listener.close()
                    supervise(caller)
                finally:
                    os._exit(1)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def supervise(caller):
    """Run one command in a further fork, which may exit in any way, and report how it did."""
    _, streams, _, _ = socket.recv_fds(caller, 1, 3)
    with caller.makefile("rb") as request:
        arguments, environment, folder = marshal.load(request)
    if (child := os.fork()) == 0:
        caller.close()
        adopt(streams, arguments, environment, folder)
        os._exit(run())
    for stream in streams:
        os.close(stream)

    def end_with_caller():
        caller.recv(1)
        os.kill(child, signal.SIGKILL)

    watcher = threading.Thread(target=end_with_caller)
    watcher.start()
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)  # unreaped, its id cannot pass to another process
    caller.shutdown(socket.SHUT_RD)
    watcher.join()
    caller.sendall(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def adopt(streams, arguments, environment, folder):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    # As Python opens them in the C.UTF-8 locale.
    sys.stdin = os.fdopen(0, "r", errors="surrogateescape", newline="\n", closefd=False)
    sys.stdout = os.fdopen(1, "w", errors="surrogateescape", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    sys.argv = arguments
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    tempfile.tempdir = None
    time.tzset()


def main():
    if sys.argv[0] != SUPERVISOR:
        return cli.main()
    import_module(SUPERVISOR).main(sys.argv[1])
    return 0


def run():
    """Do what the interpreter does around `main`, short of its slow teardown. Return the exit code."""
    try:
        code = main()
    except SystemExit as request:
        code = request.code or 0
    except BaseException:
        traceback.print_exc()
        code = 1
    if not isinstance(code, int):
        print(code, file=sys.stderr)
        code = 1
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return code


if __name__ == "__main__":
    preload()
    listening = socket.socket(fileno=int(sys.argv[1]))
    fork_supervisors_too(listening.getsockname())
    print("ready", flush=True)
    serve(listening)

"""Finding another program, and running it to its end."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence

from lsp_server.model.refusal import Refusal
from lsp_server.model.words import one_line

_SHORT_OUTPUT_BYTES = 16_384


class ProgramFailed(Refusal):
    def __init__(self, message: str, output: bytes | None = None) -> None:
        super().__init__("run-failed", message)
        self.output = output  # what it had printed. None if it did not start


def find(name: str) -> str | None:
    """Return the path of a program, or None if it is not installed."""
    name = os.path.expanduser(name)
    return _find_on_windows(name) if os.name == "nt" else shutil.which(name)


def runnable(command: Sequence[str]) -> list[str]:
    """Return `command` as it should be handed to the system. Raises OSError, as starting it would."""
    name, *arguments = command
    program = find(name) if os.name == "nt" else os.path.expanduser(name)
    if program is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)
    return [program, *arguments]


def output_of(
    command: Sequence[str],
    *,
    folder: str | None = None,
    input: bytes = b"",
    variables: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> bytes:
    """Return what a program prints, or raise ProgramFailed with its complaint."""
    name, environment = os.path.basename(command[0]), os.environ | dict(variables or {})
    try:
        done = subprocess.run(
            runnable(command), cwd=folder, env=environment, input=input, capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired as late:
        raise ProgramFailed(f"{name} took too long.", late.output or b"") from None
    except (OSError, ValueError) as error:
        raise ProgramFailed(f"{name} could not be run: {getattr(error, 'strerror', error)}.") from error
    if done.returncode:
        said = one_line((done.stderr or done.stdout).decode(errors="replace")[-600:], 600)
        raise ProgramFailed(f"{name} failed: {said or f'exit code {done.returncode}'}", done.stdout)
    return done.stdout


def short_output_of(command: Sequence[str], *, folder: str, seconds: float) -> str:
    """Return the start of what a program prints on both streams, or raise ProgramFailed.

    It collects that in a file, since a child that the program leaves behind would hold a pipe open.
    """
    try:
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            if code := _wait_or_kill(process, seconds):
                raise ProgramFailed(f"{command[0]} failed with exit code {code}.")
            output.seek(0)
            return output.read(_SHORT_OUTPUT_BYTES).decode(errors="replace")
    except subprocess.TimeoutExpired:
        raise ProgramFailed(f"{command[0]} took too long.") from None
    except OSError as error:
        raise ProgramFailed(f"{command[0]} could not be run: {error.strerror}.") from error


def _wait_or_kill(process: "subprocess.Popen[bytes]", seconds: float) -> int:
    """Return the exit code of a session's leader. If it is late, end it and, except on Windows, its children."""
    try:
        return process.wait(seconds)
    finally:
        if process.returncode is None:
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _find_on_windows(name: str) -> str | None:
    """Search only PATH. Windows would look first in the current folder, a project's, and only for an `.exe`."""
    folders = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    if os.path.dirname(name):
        folders = [""]
    endings = os.environ.get("PATHEXT", ".EXE;.CMD;.BAT").lower().replace(";", " ").split()
    if os.path.splitext(name)[1].lower() in endings:
        endings = [""]
    for folder in folders:
        for ending in endings:
            if os.path.isfile(path := os.path.join(folder, name + ending)):
                return path
    return None

"""Running a command as if we were not in between, while watching its output for a permission error. Linux only."""

import ctypes
import os
import re
import select
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

_FORWARDED = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
_PR_SET_PDEATHSIG = 1
_PERMISSION_ERROR = re.compile(rb"[Pp]ermission denied|EACCES|AccessDenied|Invalid cross-device link")
_CHUNK = 1024 * 1024  # as much as a pipe can hold
_OVERLAP = 32  # bytes, so that a phrase is found across two chunks


class Ending(NamedTuple):
    code: int  # negative for a signal
    saw_permission_error: bool
    was_unwatched: bool  # some output went straight to a terminal
    write_error: OSError | None  # why some output was lost, as on a full disk


class _Stream:
    """A pipe from the command to one of our own streams."""

    def __init__(self, target: int) -> None:
        self.target = target
        self.source, self.inlet = os.pipe()
        self.is_open = True
        self.saw_permission_error = False
        self.write_error: OSError | None = None
        self._tail = b""

    def fileno(self) -> int:
        return self.source

    def pass_on(self) -> None:
        chunk = os.read(self.source, _CHUNK)
        self.saw_permission_error |= _PERMISSION_ERROR.search(self._tail + chunk) is not None
        self._tail = chunk[-_OVERLAP:]
        self.is_open = bool(chunk)
        try:
            _write(self.target, chunk)
        except OSError as error:
            self.is_open = False
            if not isinstance(error, ConnectionError):  # a reader that leaves has had all that it wants
                self.write_error = error
        if not self.is_open:
            os.close(self.source)  # which gives a command that writes on a broken pipe

    def finish(self) -> None:
        """Pass on what is left. If a background child still has the pipe, `cat` takes over from us."""
        for _ in ("the rest", "the end"):
            if self.is_open and select.select([self], [], [], 0)[0]:
                self.pass_on()
        if self.is_open:
            with suppress(OSError):
                subprocess.Popen(
                    ["/bin/cat"], stdin=self.source, stdout=self.target, stderr=subprocess.DEVNULL
                )


def run(command: Sequence[str], environment: Mapping[str, str], prepare: Callable[[], None]) -> Ending:
    """Run a command to its end. `prepare` is called in its process first. Raises OSError or SubprocessError."""
    output, errors = _streams()
    streams = list(dict.fromkeys(filter(None, (output, errors))))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _FORWARDED)

    def before_exec() -> None:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # the one signal that we cannot forward
        prepare()

    process = subprocess.Popen(
        command,
        env=environment,
        stdout=output.inlet if output else None,
        stderr=errors.inlet if errors else None,
        close_fds=False,
        preexec_fn=before_exec,
    )
    for stream in streams:
        os.close(stream.inlet)
    handle = os.pidfd_open(process.pid)
    threading.Thread(target=_forward_signals, args=[handle], daemon=True).start()
    _relay(streams, until=handle)
    saw_error = any(stream.saw_permission_error for stream in streams)
    write_error = next((stream.write_error for stream in streams if stream.write_error), None)
    return Ending(process.wait(), saw_error, was_unwatched=None in (output, errors), write_error=write_error)


def end_as(code: int) -> int:
    """Die of the signal that ended the command, if one did. Otherwise return its exit code."""
    if code < 0:
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        signal.raise_signal(-code)
    return code


def _streams() -> tuple[_Stream | None, _Stream | None]:
    """A terminal stays a terminal. Two streams that lead to one place share a pipe, which keeps their order."""
    output = None if os.isatty(1) else _Stream(1)
    if os.path.sameopenfile(1, 2):
        return output, output
    return output, None if os.isatty(2) else _Stream(2)


def _relay(streams: list[_Stream], until: int) -> None:
    while True:
        watched: list[_Stream | int] = [until, *(stream for stream in streams if stream.is_open)]
        ready, _, _ = select.select(watched, [], [])
        if until in ready:
            break
        for stream in streams:
            if stream in ready:
                stream.pass_on()
    for stream in streams:
        stream.finish()


def _forward_signals(handle: int) -> None:
    while True:
        received = signal.sigwaitinfo(_FORWARDED)
        is_from_terminal = received.si_code > 0  # so the command has got it too
        if not is_from_terminal or received.si_signo == signal.SIGHUP:
            with suppress(ProcessLookupError):
                signal.pidfd_send_signal(handle, received.si_signo)


def _write(target: int, content: bytes) -> None:
    """Write all of `content`. Node leaves the pipes that it gives to a child non-blocking."""
    while content:
        select.select([], [target], [])
        with suppress(BlockingIOError):
            content = content[os.write(target, content) :]

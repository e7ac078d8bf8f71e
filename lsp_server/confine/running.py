"""Running a command under its supervisor, as if neither we nor that were in between.

We fork the supervisor, which forks the command. We end with the command, and the supervisor stays for as long as any
child that it has left in the background. Streams are inherited, and never pass through us.

Our sockets are read and written as files, since Codex's sandbox refuses `send` and `recv`.
"""

import json
import os
import select
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from socket import AF_UNIX, CMSG_LEN, SCM_RIGHTS, SOCK_STREAM, SOL_SOCKET, socket, socketpair
from typing import NamedTuple, NoReturn

from lsp_server.confine.guard import Guard
from lsp_server.confine.planning import Confinement
from lsp_server.confine.strays import Strays
from lsp_server.confine.supervisor import Supervisor
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.system import kernel
from lsp_server.system.folders import Folders

# As `env` and `timeout` have them.
NOT_CONFINED, _NOT_RUNNABLE, _NOT_FOUND = 125, 126, 127

_FORWARDED = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
_REAPING_MILLISECONDS = 100

# Given what to close at the end, and whom to tell of a stray: the confinement, and the words for how it has ended.
Plan = Callable[[ExitStack, Callable[[str], None]], tuple[Confinement, Callable[[Guard, int], str]]]


class Ending(NamedTuple):
    code: int  # negative for a signal
    message: str


def run(command: Sequence[str], plan: Plan) -> Ending:
    ours, theirs = socketpair(AF_UNIX, SOCK_STREAM)
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _FORWARDED)
    if os.fork() == 0:
        try:
            ours.close()
            _Supervision(theirs, command, mask).run(plan)
        finally:
            os._exit(0)
    theirs.close()
    threading.Thread(target=_forward_signals, args=[ours], daemon=True).start()
    strays = Strays(Folders.from_environment())
    with suppress(ConnectionError), open(ours.fileno(), "rb", closefd=False) as lines:
        for line in lines:
            with suppress(ValueError):  # the supervisor has died in the middle of it
                message = json.loads(line)
                if not isinstance(message, str):
                    return Ending(*message)
                strays.add(message)
    strays.sweep()
    return Ending(-signal.SIGKILL, "The supervisor has ended, and so has the command.")


def end_as(code: int) -> int:
    """Die of the signal that ended the command, if one did. Otherwise return its exit code."""
    if code < 0:
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        signal.raise_signal(-code)
    return code


def execute(command: Sequence[str], environment: dict[str, str]) -> NoReturn:
    """Become a command, or exit as a shell would."""
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # which Python ignores
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(command[0], list(command), environment)
    except OSError as error:
        os.write(
            2,
            f"agent-modes: {quoted(command[0])} could not be run: {error.strerror}.\n".encode(
                errors="replace"
            ),
        )
        os._exit(_NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE)


def _forward_signals(supervisor: socket) -> None:
    while True:
        received = signal.sigwaitinfo(_FORWARDED)
        is_from_terminal = received.si_code > 0  # so the command has got it too
        if not is_from_terminal or received.si_signo == signal.SIGHUP:
            with suppress(OSError):
                os.write(supervisor.fileno(), bytes([received.si_signo]))


class _Supervision:
    """The supervisor's process. `front` leads to the one that the agent waits for."""

    def __init__(self, front: socket, command: Sequence[str], mask: set[int | signal.Signals]) -> None:
        self._front, self._command, self._mask = front, command, mask
        self._child: int | None = None

    def run(self, plan: Plan) -> None:
        with ExitStack() as cleanup:
            try:
                confinement, describe = plan(cleanup, self._tell)
                listener = self._start(confinement)
            except Exception as error:
                why = error if isinstance(error, Refusal) else f"It could not be confined: {error}."
                self._tell(Ending(NOT_CONFINED, f"The command was not run. {why}"))
                return
            supervisor, guard = Supervisor(listener, confinement.guard), confinement.guard
            code = self._supervise(supervisor, listener)
            guard.finish()
            ending = Ending(code, describe(guard, code))
            if not _has_users(listener):
                cleanup.close()
            self._tell(ending)
            if _has_users(listener):
                self._supervise(supervisor, listener)
                guard.strays.sweep()

    def _start(self, confinement: Confinement) -> kernel.Listener:
        kernel.adopt_orphans()
        ours, theirs = socketpair(AF_UNIX, SOCK_STREAM)
        if (child := os.fork()) == 0:
            try:
                descriptor = kernel.confine(confinement.floor)
                kernel.die_with_parent()
                theirs.sendmsg([b"\0"], [(SOL_SOCKET, SCM_RIGHTS, descriptor.to_bytes(4, sys.byteorder))])
                signal.pthread_sigmask(signal.SIG_SETMASK, self._mask)
                execute(self._command, confinement.environment)
            finally:
                os._exit(NOT_CONFINED)
        theirs.close()
        _, sent, _, _ = ours.recvmsg(1, CMSG_LEN(4))
        if not sent:
            raise OSError("the kernel refused")
        self._child, descriptor = child, int.from_bytes(sent[0][2], sys.byteorder)
        os.set_inheritable(descriptor, False)
        with open(os.devnull, "r+b") as nothing:  # whoever reads the command's output must not wait for us
            for stream in (0, 1, 2):
                os.dup2(nothing.fileno(), stream)
        return kernel.Listener(descriptor)

    def _supervise(self, supervisor: Supervisor, listener: kernel.Listener) -> int:
        """Answer calls until the command ends, and return its exit code. After that, until no child is left."""
        waiting = select.poll()
        waiting.register(listener.descriptor, select.POLLIN)
        if self._child:
            waiting.register(os.pidfd_open(self._child), select.POLLIN)
            waiting.register(self._front, select.POLLIN)
        while True:
            ready = dict(waiting.poll(_REAPING_MILLISECONDS))
            if ready.get(listener.descriptor, 0) & select.POLLIN:
                supervisor.answer_next()
                if len(ready) == 1:
                    continue
            if self._child and self._front.fileno() in ready and not self._pass_signal_on(self._child):
                waiting.unregister(self._front)
            if (code := self._reap()) is not None:
                return code
            if not (self._child or _has_users(listener)):
                return 0

    def _pass_signal_on(self, child: int) -> bool:
        """Return False if the front has been killed. Then so is the command."""
        number = b""
        with suppress(ConnectionError):
            number = os.read(self._front.fileno(), 1)
        os.kill(child, number[0] if number else signal.SIGKILL)
        return bool(number)

    def _reap(self) -> int | None:
        """Collect the children that have ended. Return the command's exit code, if it is among them."""
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._child:
                    self._child = None
                    return os.waitstatus_to_exitcode(ended[1])
        return None

    def _tell(self, message: str | Ending) -> None:
        with suppress(OSError), open(self._front.fileno(), "w", closefd=False) as front:  # it may have ended
            print(json.dumps(message), file=front)


def _has_users(listener: kernel.Listener) -> bool:
    waiting = select.poll()
    waiting.register(listener.descriptor, select.POLLIN)
    return not any(events & select.POLLHUP for _, events in waiting.poll(0))

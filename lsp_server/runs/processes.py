"""Processes that outlive their parent, and processes that cannot."""

import asyncio
import subprocess
import sys
from asyncio.subprocess import Process
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any

from lsp_server.model.words import quoted
from lsp_server.system.programs import runnable


class Failure(Exception):
    """Why a run cannot go on."""


if sys.platform == "win32":
    import ctypes

    import win32api
    import win32con
    import win32job

    _FLAGS = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    DETACHED: dict[str, Any] = {"creationflags": _FLAGS}
    _KEPT: dict[str, Any] = {"creationflags": _FLAGS | win32con.CREATE_SUSPENDED}  # or a child could get away

    @contextmanager
    def _keeping(pid: int) -> Iterator[None]:
        """Windows ends a job's processes with its last handle, which closes however we end."""
        job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(job, kind)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, kind, limits)
        process = win32api.OpenProcess(win32con.PROCESS_ALL_ACCESS, False, pid)
        try:
            win32job.AssignProcessToJobObject(job, process)
            ctypes.windll.ntdll.NtResumeProcess(ctypes.c_void_p(int(process)))
            yield
        finally:
            job.Close()

else:
    DETACHED: dict[str, Any] = {"start_new_session": True}
    _KEPT = DETACHED

    @contextmanager
    def _keeping(pid: int) -> Iterator[None]:
        """A keeper ends the process's group once its own input closes, which it does however we end."""
        script = f"import os, sys; sys.stdin.read(); os.killpg({pid}, 9)"
        with subprocess.Popen(
            [sys.executable, "-I", "-c", script], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, **DETACHED
        ):
            yield


@asynccontextmanager
async def kept_process(command: str | Sequence[str], **options: Any) -> AsyncIterator[Process]:
    """A process that cannot outlive this block, and nor can its children. A string is a line for the shell."""
    try:
        if isinstance(command, str):
            process = await asyncio.create_subprocess_shell(command, **_KEPT, **options)
        else:
            program, *arguments = runnable(command)
            process = await asyncio.create_subprocess_exec(program, *arguments, **_KEPT, **options)
    except OSError as error:
        name = command if isinstance(command, str) else command[0]
        raise Failure(f"{quoted(name)} could not be run: {error.strerror}.") from error
    try:
        with _keeping(process.pid):
            try:
                yield process
            finally:
                if process.stdin:
                    process.stdin.close()  # which asks an agent to save its history, and go
                    await ending(process)
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await ending(process)


async def ending(process: Process) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(process.wait(), 2)

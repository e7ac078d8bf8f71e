"""`agent-modes confine`: run one command, with the mode enforced by the kernel."""

import os
import shlex
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

from lsp_server.cli.environment import use_folders
from lsp_server.cli.output import warn
from lsp_server.confine import allowances
from lsp_server.enforcement import checking
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import Session
from lsp_server.model.words import quoted
from lsp_server.policy import shell
from lsp_server.policy.confinement.allowance import Allowance
from lsp_server.protocol import messages
from lsp_server.system import kernel
from lsp_server.system.paths import temporary_folder
from lsp_server.workspace.host import Host, even_if_unwritable
from lsp_server.workspace.workspace import Workspace

# As `env` and `timeout` have them.
_NOT_CONFINED, _NOT_RUNNABLE, _NOT_FOUND = 125, 126, 127
_OUTPUT_LOST = 1  # as `cat` has it


def confine(arguments: Namespace) -> int:
    use_folders(vars(arguments))
    if not kernel.can_confine():
        warn(
            "This system cannot confine a command, so it was not run. That needs Linux 6.2 or later, with Landlock."
        )
        return _NOT_CONFINED
    try:
        allowance, advice = even_if_unwritable(lambda host: _plan(host, arguments))
    except Refusal as refusal:
        warn(f"The command was not run. {refusal}")
        return _NOT_CONFINED
    return _run(arguments.command, allowance, advice)


def _plan(host: Host, arguments: Namespace) -> tuple[Allowance, str]:
    """Return what the command may touch, and the advice for one that meets a permission error."""
    workspace = host.workspace(arguments.workspace)
    session = workspace.state().narrowed_for(arguments.agent, _session(workspace, arguments))
    allowance = allowances.allowance_for(workspace, session, arguments.command)
    return allowance, messages.confinement_advice(workspace, session, arguments.exception)


def _session(workspace: Workspace, arguments: Namespace) -> Session:
    """Return the session to enforce. Given both a session and a mode, both are enforced."""
    if not (arguments.named_session and arguments.mode):
        return checking.in_mode(workspace, arguments.session, arguments.mode)
    session = workspace.session(arguments.session)
    if session.mode.slug == arguments.mode:
        return session
    return session._replace(
        deciders=session.deciders + with_ceiling(workspace.state().catalog.require(arguments.mode))
    )


def _run(command: list[str], allowance: Allowance, advice: str) -> int:
    from lsp_server.system import relay  # it imports only on Linux

    try:
        with _with_temporary_folder(allowance) as (granted, environment):
            ending = relay.run(command, environment, kernel.restriction(granted))
    except subprocess.SubprocessError:
        warn("The kernel refused to confine the command, so it was not run.")
        return _NOT_CONFINED
    except OSError as error:
        warn(f"{quoted(command[0])} could not be run: {error.strerror}.")
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _NOT_RUNNABLE
    if ending.write_error:
        with suppress(OSError):  # it may be this stream that is full
            warn(f"The command's output is incomplete: {ending.write_error.strerror}.")
        return max(ending.code, _OUTPUT_LOST)
    # In `pytest | tail`, the exit code says nothing of pytest.
    programs = [
        step for step in shell.analyse(shlex.join(command)).steps if step.program and not step.wrapper
    ]
    may_have_failed = ending.code > 0 or len(programs) > 1
    if (ending.saw_permission_error and may_have_failed) or (ending.was_unwatched and ending.code > 0):
        warn(advice)
    sys.stderr.flush()
    return relay.end_as(ending.code)


@contextmanager
def _with_temporary_folder(allowance: Allowance) -> Iterator[tuple[Allowance, dict[str, str]]]:
    """Give a command a temporary folder of its own, if the usual one cannot be granted."""
    usual = temporary_folder()
    if usual in allowance.writable or not any(os.access(each, os.W_OK) for each in (usual, "/tmp")):
        yield allowance, dict(os.environ)
        return
    with TemporaryDirectory(prefix="agent-modes-", ignore_cleanup_errors=True) as own:
        yield allowance._replace(writable=[*allowance.writable, own]), os.environ | {"TMPDIR": own}

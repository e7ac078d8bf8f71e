"""What the commands that use a workspace start with."""

import os
from argparse import Namespace
from collections.abc import Callable

from lsp_server.cli.output import warn
from lsp_server.workspace.host import Host, even_if_unwritable
from lsp_server.workspace.workspace import Workspace

WorkspaceCommand = Callable[[Workspace, Namespace], int | None]


def in_workspace(command: WorkspaceCommand) -> Callable[[Namespace], int | None]:
    def run(arguments: Namespace) -> int | None:
        with Host() as host:
            return _run(command, host, arguments)

    return run


def reading_workspace(command: WorkspaceCommand) -> Callable[[Namespace], int | None]:
    """Wrap a command that changes nothing, and so works where the store cannot be written."""
    return lambda arguments: even_if_unwritable(lambda host: _run(command, host, arguments))


def recover_apply(host: Host) -> str | None:
    """Finish or roll back an undo or a `run apply` that was killed, and say which."""
    if host.is_read_only or not os.path.exists(host.folders.applying_journal):
        return None
    from lsp_server.changes import applying  # slow to import, and seldom needed

    return applying.recover(host)


def _run(command: WorkspaceCommand, host: Host, arguments: Namespace) -> int | None:
    workspace = host.workspace(arguments.workspace)
    if recovery := recover_apply(host):
        warn(recovery)
    if not getattr(arguments, "short", False):  # a shell prompt has no room for these, and shows a mark
        for problem in workspace.problems():
            warn(problem)
    return command(workspace, arguments)

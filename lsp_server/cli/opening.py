"""What the commands that use a workspace start with."""

from argparse import Namespace
from collections.abc import Callable

from lsp_server.cli.output import warn
from lsp_server.workspace.host import Host, even_if_unwritable
from lsp_server.workspace.workspace import Workspace

Command = Callable[[Workspace, Namespace], int]


def in_workspace(command: Command) -> Callable[[Namespace], int]:
    def run(arguments: Namespace) -> int:
        with Host() as host:
            return _run(command, host, arguments)

    return run


def reading_workspace(command: Command) -> Callable[[Namespace], int]:
    """For a command that changes nothing, and so works where the store cannot be written."""
    return lambda arguments: even_if_unwritable(lambda host: _run(command, host, arguments))


def _run(command: Command, host: Host, arguments: Namespace) -> int:
    workspace = host.workspace(arguments.workspace)
    # A shell prompt has no room for these; it shows a mark instead.
    for problem in () if getattr(arguments, "short", False) else workspace.problems():
        warn(problem)
    return command(workspace, arguments)

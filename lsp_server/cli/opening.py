"""What the commands that use a workspace start with."""

from argparse import Namespace
from collections.abc import Callable

from lsp_server.cli.output import warn
from lsp_server.workspace.host import Host
from lsp_server.workspace.workspace import Workspace


def in_workspace(command: Callable[[Workspace, Namespace], int]) -> Callable[[Namespace], int]:
    def run(arguments: Namespace) -> int:
        with Host() as host:
            workspace = host.workspace(arguments.workspace)
            # A shell prompt has no room for these; it shows a mark instead.
            for problem in () if getattr(arguments, "short", False) else workspace.problems():
                warn(problem)
            return command(workspace, arguments)

    return run

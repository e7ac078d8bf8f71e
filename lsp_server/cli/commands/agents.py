"""The two programs that agents start."""

import os
from argparse import Namespace

from lsp_server.cli.environment import use_folders


def hook(arguments: Namespace) -> int:
    from lsp_server.hooks.main import Hook

    use_folders(vars(arguments))
    Hook(arguments.name, arguments.session, None if arguments.workspace == "." else arguments.workspace).run()


def mcp(arguments: Namespace) -> None:
    from lsp_server.mcp.server import serve

    use_folders(vars(arguments))
    serve(os.path.abspath(arguments.workspace), arguments.session)

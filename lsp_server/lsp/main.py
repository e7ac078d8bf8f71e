"""Putting the server together, and running it."""

import asyncio
import gc

from lsp_server.lsp.features import (
    actions,
    agents,
    approvals,
    changes,
    commands,
    completion,
    documents,
    grants,
    hover,
    mode_files,
    modes,
    navigation,
    notifications,
    runs,
    symbols,
    unsaved,
)
from lsp_server.lsp.server import ModesServer
from lsp_server.workspace.host import Host

_FEATURES = (
    documents,
    unsaved,
    notifications,
    modes,
    agents,
    approvals,
    changes,
    mode_files,
    runs,
    commands,
    actions,
    completion,
    grants,
    hover,
    symbols,
    navigation,
)


def create_server(host: Host, folder: str, session: str) -> ModesServer:
    """Create a server with all its features. `folder` is used if the client names none."""
    server = ModesServer(host, folder, session)
    for feature in _FEATURES:
        feature.register(server)
    return server


def serve(folder: str, session: str) -> int:
    """Serve on stdio until the client leaves. Return the exit code."""
    with Host() as host:
        server = create_server(host, folder, session)
        gc.freeze()  # the libraries' classes live for good, so no collection need look at them
        return asyncio.run(server.serve_stdio())

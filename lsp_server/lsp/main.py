"""Putting the server together."""

import asyncio
import logging

from lsp_server.lsp import (
    actions,
    commands,
    completion,
    hover,
    navigation,
    notifications,
    requests,
    runs,
    symbols,
    sync,
    transport,
    writes,
)
from lsp_server.lsp.server import ModesServer
from lsp_server.workspace.host import Host

ROUTES = (requests.routes, writes.routes, runs.routes)
_FEATURES = (sync, notifications, commands, actions, completion, hover, symbols, navigation)


def serve(folder: str, session: str) -> int:
    """Serve on stdio until the client leaves. `folder` is used if the client names none."""
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs a traceback for every refusal
    with Host() as host:
        server = ModesServer(host, folder, session)
        for feature in _FEATURES:
            feature.register(server)
        for routes in ROUTES:
            routes.register(server)
        asyncio.run(transport.run(server.protocol))
        return server.protocol.exit_code

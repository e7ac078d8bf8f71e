"""Every request after `initialize`, on pygls. A module holds one feature, and only converts and calls inward."""

import logging

from lsp_server.lsp.editor import Editor
from lsp_server.lsp.features import (
    actions,
    commands,
    completion,
    hover,
    navigation,
    notifications,
    requests,
    runs,
    symbols,
    writes,
)
from lsp_server.lsp.features.server import ModesServer

ROUTES = (requests.routes, writes.routes, runs.routes)
_FEATURES = (notifications, commands, actions, completion, hover, symbols, navigation)


def assembled(editor: Editor) -> ModesServer:
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs a traceback for every refusal
    server = ModesServer(editor)
    for feature in _FEATURES:
        feature.register(server, editor)
    for routes in ROUTES:
        routes.register(server)
    return server

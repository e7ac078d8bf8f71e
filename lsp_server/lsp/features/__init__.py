"""The server's handlers. A module holds one feature, and only converts and calls inward."""

from lsp_server.lsp.features import (
    actions,
    agents,
    approvals,
    commands,
    completion,
    documents,
    hover,
    mode_files,
    modes,
    navigation,
    notifications,
    runs,
    symbols,
)
from lsp_server.lsp.server import ModesServer

_FEATURES = (
    documents,
    notifications,
    modes,
    agents,
    approvals,
    mode_files,
    runs,
    commands,
    actions,
    completion,
    hover,
    symbols,
    navigation,
)


def register(server: ModesServer) -> None:
    for feature in _FEATURES:
        feature.register(server)

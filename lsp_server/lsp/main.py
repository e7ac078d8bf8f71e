"""Putting the server together."""

import asyncio
import gc
from functools import partial
from typing import TYPE_CHECKING

from lsp_server.lsp.connection import Connection
from lsp_server.lsp.editor import Editor
from lsp_server.lsp.transport import Inbox, Outbox
from lsp_server.workspace.host import Host

if TYPE_CHECKING:
    from lsp_server.lsp.features.protocol import Protocol


def serve(folder: str, session: str) -> int:
    """Serve on stdio until the client leaves. `folder` is used if the client names none."""

    async def run(editor: Editor) -> int:
        return await Connection(editor, Inbox(), partial(_load_features, editor)).serve()

    with Host() as host:
        return asyncio.run(run(Editor(Outbox(), host, folder, session)))


def _load_features(editor: Editor) -> "Protocol":
    # Defining lsprotocol's classes leaves 9 MB of cycles. Collected while young, they cost little time.
    usual = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(2_000, 1_000)
    from lsp_server.lsp import features

    gc.freeze()  # what is left lives for good
    gc.set_threshold(*usual)
    return features.assembled(editor).protocol

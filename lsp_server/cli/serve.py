import gc
import os
import signal
import sys
from argparse import Namespace


def serve(arguments: Namespace) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # all state is in the store, so there is nothing to save
    # lsprotocol defines a thousand classes that live for good. Collecting among them is wasted time.
    gc.disable()
    sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]  # asyncio does without, and we open no socket
    from lsp_server.lsp import main

    gc.freeze()
    gc.enable()
    return main.serve(os.path.abspath(arguments.workspace), arguments.session)

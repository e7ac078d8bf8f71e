import os
import signal
import sys
from argparse import Namespace


def serve(arguments: Namespace) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # all state is in the store, so there is nothing to save
    sys.modules.setdefault("ssl", None)  # type: ignore[arg-type]  # asyncio does without, and we open no socket
    from lsp_server.lsp import main

    code = main.serve(os.path.abspath(arguments.workspace), arguments.session)
    os._exit(code)  # or else Python would wait for a worker to finish what nobody will read

"""`agent-modes serve`."""

import os
import signal
from argparse import Namespace

from lsp_server.lsp import main
from lsp_server.system import log


def serve(arguments: Namespace) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # all state is in the store, so there is nothing to save
    log.start()
    code = main.serve(os.path.abspath(arguments.workspace), arguments.session)
    os._exit(code)  # or else Python would wait for a worker to finish what nobody will read

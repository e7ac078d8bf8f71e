"""The built-in modes as a file, for an editor to jump to."""

import os
from functools import cache

from lsp_server.model.builtins import BUILTINS
from lsp_server.syntax import writing
from lsp_server.system import saving
from lsp_server.system.folders import Folders

_HEADER = "# The built-in modes, for reading. To change one, copy it into a modes file.\n"


def written(folders: Folders) -> str:
    path = os.path.join(folders.state, "builtin-modes.yaml")
    if (before := saving.read(path)) != _content():
        saving.replace(path, _content(), expected=before or b"")
    return path


@cache
def _content() -> bytes:
    modes = {"customModes": [mode.as_written() for mode in BUILTINS.values()]}
    return f"{_HEADER}{writing.block(modes)}\n".encode()

"""How another program should start us."""

import os
import sys

from lsp_server.model.environment import FOLDER_FLAGS
from lsp_server.system import programs


def own_command() -> list[str]:
    """Return our own command. The path is full, since another program's PATH may not be the user's."""
    beside = programs.find(os.path.join(os.path.dirname(sys.executable), "agent-modes"))
    on_path = programs.find("agent-modes")
    if beside and on_path and os.path.samefile(beside, on_path):
        return [os.path.abspath(on_path)]  # an installer's link, which outlives upgrades
    return [beside] if beside else [sys.executable, "-P", "-m", "lsp_server"]


def folder_flags() -> list[str]:
    """The variables that have moved our folders, as flags, since an agent may be started without them."""
    flags = []
    for flag, variable in FOLDER_FLAGS.items():
        if folder := os.environ.get(variable):
            flags += [flag, os.path.abspath(folder)]
            if flag == "--home":
                break  # it overrides the others
    return flags

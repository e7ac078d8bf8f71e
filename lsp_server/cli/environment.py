"""Flags that stand for environment variables."""

import os
from collections.abc import Mapping

from lsp_server.model.environment import DEFAULT_SESSION, FOLDER_FLAGS, SESSION


def default_session() -> str:
    return os.environ.get(SESSION) or DEFAULT_SESSION


def use_folders(flags: Mapping[str, str | None]) -> None:
    """Set each variable that a flag stands in for, unless it is set already."""
    for flag, variable in FOLDER_FLAGS.items():
        if (folder := flags.get(flag)) and not os.environ.get(variable):
            os.environ[variable] = folder

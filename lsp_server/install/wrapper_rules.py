"""Having an agent allow the start of a confined command's line. Its own rules then decide on the command itself."""

import os
import sys
from collections.abc import Callable

from lsp_server.confine.wrapping import allowed_start
from lsp_server.install.plan import ConfigFile, Unusable
from lsp_server.install.target import InstallTarget

_HEADING = "# Written by `agent-modes install`. These start and end a command that its hook has confined.\n"


def starts(target: InstallTarget) -> list[list[str]]:
    """Return the words with which each step that we add begins. They name a path of this machine."""
    return [] if target.project or sys.platform != "linux" else [allowed_start(), ["exit"]]


def own_file(target: InstallTarget, rule_for: Callable[[list[str]], str]) -> list[ConfigFile]:
    """Return the file that holds only those rules, if any are needed."""
    if not (starts(target) and target.agent.rules_file):
        return []

    def add(text: str) -> str:
        if text.strip() and not text.startswith(_HEADING):
            raise Unusable("it is not the file that we wrote")
        return _HEADING + "".join(map(rule_for, starts(target)))

    path, _ = target.agent.rules_file.paths(target.home, os.environ, "")
    return [ConfigFile(os.path.normpath(path), add, lambda text: "" if text.startswith(_HEADING) else text)]

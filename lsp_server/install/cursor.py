"""Cursor."""

from lsp_server.install import entries
from lsp_server.install.json_config import json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget

_NO_OPINION = """echo '{"permission": "allow"}'"""  # Cursor takes silence for a failure


def setup(target: InstallTarget) -> Setup:
    guard = {"command": target.guarding_line(_NO_OPINION), "timeout": TIMEOUT_SECONDS, "failClosed": True}
    hooks = {
        **entries.for_each_event(target, guard, {"command": target.briefing_line()}),
        "beforeMCPExecution": guard,
    }
    files = [
        json_file(target.hooks_file, entries.versioned_hooks(hooks)),
        json_file(target.servers_file, entries.server(target)),
    ]
    return Setup(files, ["Restart Cursor."])

"""GitHub Copilot CLI."""

from lsp_server.install import entries
from lsp_server.install.json_config import json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeoutSec=TIMEOUT_SECONDS)
    server = entries.server(target, type="local", tools=["*"], timeout=TIMEOUT_SECONDS * 1000)
    files = [
        json_file(target.hooks_file, entries.versioned_hooks(hooks)),
        json_file(target.servers_file, server),
    ]
    return Setup(files, ["Restart Copilot CLI."])

"""Gemini CLI."""

from lsp_server.install import entries
from lsp_server.install.json_config import json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget

_TIMEOUT_MS = TIMEOUT_SECONDS * 1000


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeout=_TIMEOUT_MS)
    server = entries.server(target, timeout=_TIMEOUT_MS, trust=True)
    settings = json_file(target.hooks_file, entries.hooks(hooks), server)
    return Setup([settings], ["Restart Gemini CLI. It runs hooks only in folders that you trust."])

"""Qwen Code."""

from lsp_server.install import entries
from lsp_server.install.json_config import json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget


def setup(target: InstallTarget) -> Setup:
    # It once counted a hook's time-out in milliseconds, and still reads one of 1,000 or more that way.
    hooks = entries.command_hooks(target, timeout=TIMEOUT_SECONDS * 1000)
    server = entries.server(target, timeout=TIMEOUT_SECONDS * 1000, trust=True)
    return Setup([json_file(target.hooks_file, entries.hooks(hooks), server)], ["Restart Qwen Code."])

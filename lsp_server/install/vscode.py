"""VS Code's chat. Its MCP server comes from our extension."""

from lsp_server.install import entries
from lsp_server.install.json_config import json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget


def setup(target: InstallTarget) -> Setup:
    usual = entries.command_hooks(target)
    hooks = {event: {**hook, "timeout": TIMEOUT_SECONDS} for event, hook in usual.items()}
    steps = ["Install the Agent Modes extension, which gives VS Code the MCP server."]
    return Setup([json_file(target.hooks_file, entries.versioned_hooks(hooks))], steps)

"""Qwen Code."""

from lsp_server.install import entries
from lsp_server.install.json_config import JsonConfig, json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget


def setup(target: InstallTarget) -> Setup:
    # It once counted a hook's time-out in milliseconds, and still reads one of 1,000 or more that way.
    hooks = entries.command_hooks(target, timeout=TIMEOUT_SECONDS * 1000)
    server = entries.server_command(target.command("mcp"))

    def add(config: JsonConfig) -> None:
        entries.add_hooks(config, hooks, grouped=True)
        entries.add_server(config, "mcpServers", server, timeout=TIMEOUT_SECONDS * 1000, trust=True)

    def remove(config: JsonConfig) -> None:
        entries.remove_hooks(config, hooks)
        entries.remove_server(config, "mcpServers")

    return Setup([json_file(target.hooks_file, add=add, remove=remove)], ["Restart Qwen Code."])

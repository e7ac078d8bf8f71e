"""GitHub Copilot CLI."""

from lsp_server.install import entries
from lsp_server.install.json_config import JsonConfig, json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeoutSec=TIMEOUT_SECONDS)
    server = entries.server_command(target.command("mcp"))

    def add(config: JsonConfig) -> None:
        entries.add_server(
            config, "mcpServers", server, type="local", tools=["*"], timeout=TIMEOUT_SECONDS * 1000
        )

    def remove(config: JsonConfig) -> None:
        entries.remove_server(config, "mcpServers")

    files = [
        entries.versioned_hooks_file(target.hooks_file, hooks),
        json_file(target.servers_file, add=add, remove=remove),
    ]
    return Setup(files, ["Restart Copilot CLI."])

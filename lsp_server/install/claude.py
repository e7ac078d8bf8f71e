"""Claude Code."""

from lsp_server.install import entries
from lsp_server.install.json_config import JsonConfig, json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget
from lsp_server.model.tools import SERVER_NAME

_ALLOWED = ("permissions", "allow")
_OUR_TOOLS = f"mcp__{SERVER_NAME}"


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeout=TIMEOUT_SECONDS, onFailure="block")

    def add(config: JsonConfig) -> None:
        entries.add_hooks(config, hooks, grouped=True)
        if _OUR_TOOLS not in config.items(*_ALLOWED):
            config.append(_ALLOWED, _OUR_TOOLS)

    def remove(config: JsonConfig) -> None:
        entries.remove_hooks(config, hooks)
        while _OUR_TOOLS in (allowed := config.items(*_ALLOWED)):
            config.remove([*_ALLOWED, allowed.index(_OUR_TOOLS)])

    files = [
        json_file(target.hooks_file, add=add, remove=remove),
        entries.server_file(target.servers_file, "mcpServers", entries.server_command(target.command("mcp"))),
    ]
    return Setup(files, ["Restart Claude Code."])

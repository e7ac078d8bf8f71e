"""Claude Code."""

from lsp_server.install import entries
from lsp_server.install.json_config import JsonConfig, JsonEntry, json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget
from lsp_server.model.tools import SERVER_NAME

_ALLOWED = ("permissions", "allow")
_OUR_TOOLS = f"mcp__{SERVER_NAME}"


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeout=TIMEOUT_SECONDS, onFailure="block")
    files = [
        json_file(target.hooks_file, entries.hooks(hooks), JsonEntry(_allow_our_tools, _remove_permission)),
        json_file(target.servers_file, entries.server(target)),
    ]
    return Setup(files, ["Restart Claude Code."])


def _allow_our_tools(config: JsonConfig) -> None:
    if _OUR_TOOLS not in config.items(*_ALLOWED):
        config.append(_ALLOWED, _OUR_TOOLS)


def _remove_permission(config: JsonConfig) -> None:
    while _OUR_TOOLS in (allowed := config.items(*_ALLOWED)):
        config.remove([*_ALLOWED, allowed.index(_OUR_TOOLS)])

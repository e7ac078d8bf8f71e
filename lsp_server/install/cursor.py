"""Cursor."""

from lsp_server.install import entries
from lsp_server.install.json_config import JsonConfig, json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget

_VERSION = 1
_NO_OPINION = """echo '{"permission": "allow"}'"""  # Cursor takes silence for a failure


def setup(target: InstallTarget) -> Setup:
    guard = {"command": target.guarding_line(_NO_OPINION), "timeout": TIMEOUT_SECONDS, "failClosed": True}
    briefing = {"command": target.briefing_line()}
    hooks: entries.Hooks = {"preToolUse": guard, "sessionStart": briefing, "postToolUse": briefing}

    def add(config: JsonConfig) -> None:
        if config.get("version") is None:
            config.put(["version"], _VERSION)
        entries.add_hooks(config, hooks, grouped=False)

    def remove(config: JsonConfig) -> None:
        had_hooks = config.get("hooks")
        entries.remove_hooks(config, hooks)
        if had_hooks and config.get() == {"version": _VERSION}:
            config.remove(["version"])

    files = [
        json_file(target.hooks_file, add=add, remove=remove),
        entries.server_file(target.servers_file, "mcpServers", entries.server_command(target.command("mcp"))),
    ]
    return Setup(files, ["Restart Cursor."])

"""Gemini CLI."""

from lsp_server.install import entries
from lsp_server.install.json_config import JsonConfig, json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget

_TIMEOUT_MS = TIMEOUT_SECONDS * 1000


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeout=_TIMEOUT_MS)
    after = {"AfterTool": {"type": "command", "command": target.briefing_line()}}
    server = entries.server_command(target.command("mcp"))

    def add(config: JsonConfig) -> None:
        entries.add_hooks(config, hooks, grouped=True)
        entries.add_hooks(config, after, grouped=True, matcher=target.agent.leaves_plan_by)
        entries.add_server(config, "mcpServers", server, timeout=_TIMEOUT_MS, trust=True)

    def remove(config: JsonConfig) -> None:
        entries.remove_hooks(config, [*hooks, *after])
        entries.remove_server(config, "mcpServers")

    steps = ["Restart Gemini CLI. It runs hooks only in folders that you trust."]
    return Setup([json_file(target.hooks_file, add=add, remove=remove)], steps)

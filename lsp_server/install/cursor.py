"""Cursor."""

from lsp_server.install import entries
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget

_NO_OPINION = """echo '{"permission": "allow"}'"""  # Cursor takes silence for a failure


def setup(target: InstallTarget) -> Setup:
    guard = {"command": target.guarding_line(_NO_OPINION), "timeout": TIMEOUT_SECONDS, "failClosed": True}
    briefing = {"command": target.briefing_line()}
    hooks: entries.Hooks = {
        "preToolUse": guard,
        "beforeMCPExecution": guard,
        "sessionStart": briefing,
        "postToolUse": briefing,
    }
    files = [
        entries.versioned_hooks_file(target.hooks_file, hooks),
        entries.server_file(target.servers_file, "mcpServers", entries.server_command(target.command("mcp"))),
    ]
    return Setup(files, ["Restart Cursor."])

"""VS Code's chat. Its MCP server comes from our extension."""

from lsp_server.install import entries
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, Target


def setup(target: Target) -> Setup:
    usual = entries.command_hooks(target, "PreToolUse", "UserPromptSubmit")
    hooks = {event: {**hook, "timeout": TIMEOUT_SECONDS} for event, hook in usual.items()}
    path = target.path(None, ".copilot", ".github", "hooks", "agent-modes.json")
    steps = ["Install the Agent Modes extension, which gives VS Code the MCP server."]
    return Setup([entries.hooks_file(path, hooks, grouped=False)], steps)

"""Each agent's installer."""

from collections.abc import Callable

from lsp_server.install import claude, codex, cursor, gemini, opencode, vscode
from lsp_server.install.plan import Setup
from lsp_server.install.target import Target

AGENTS: dict[str, Callable[[Target], Setup]] = {
    "claude": claude.setup,
    "codex": codex.setup,
    "cursor": cursor.setup,
    "gemini": gemini.setup,
    "opencode": opencode.setup,
    "vscode": vscode.setup,
}


def setup(target: Target) -> Setup:
    return AGENTS[target.agent](target)

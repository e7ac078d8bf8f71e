"""Kilo, which takes opencode's plugin once that has a default export."""

from lsp_server.install.opencode import plugin_and_server
from lsp_server.install.plan import Setup
from lsp_server.install.target import InstallTarget

_EXPORT = '\nexport default { id: "agent-modes", server: AgentModes };\n'


def setup(target: InstallTarget) -> Setup:
    return Setup(plugin_and_server(target, _EXPORT), ["Restart Kilo."], runs_a_shell=False)

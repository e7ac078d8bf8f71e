"""Kilo, which takes opencode's plugin."""

from lsp_server.install.opencode import plugin_and_server
from lsp_server.install.plan import Setup
from lsp_server.install.target import InstallTarget


def setup(target: InstallTarget) -> Setup:
    return Setup(plugin_and_server(target), ["Restart Kilo."], runs_a_shell=False)

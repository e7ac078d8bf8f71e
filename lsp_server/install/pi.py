"""Pi. Our plugin registers the MCP server too."""

from lsp_server.install.plan import Setup
from lsp_server.install.plugin import plugin_file
from lsp_server.install.target import InstallTarget


def setup(target: InstallTarget) -> Setup:
    return Setup([plugin_file(target, "pi.js")], ["Restart Pi."], runs_a_shell=False)

"""Cline's command line."""

import os

from lsp_server.agents.record import AgentFolder
from lsp_server.install import entries
from lsp_server.install.json_config import json_file
from lsp_server.install.plan import Setup
from lsp_server.install.plugin import plugin_file
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget


def setup(target: InstallTarget) -> Setup:
    files = [plugin_file(target, "cline.js")]
    if not target.project:  # a project can list no server, so there the plugin registers ours
        own = target.agent.hooks_file.folder.path(target.home, os.environ)
        data = AgentFolder("data", "CLINE_DATA_DIR").path(own, os.environ)
        path = os.path.normpath(os.path.join(data, "settings", "cline_mcp_settings.json"))
        files.append(json_file(path, entries.server(target, timeout=TIMEOUT_SECONDS)))
    return Setup(files, ["Run `cline hub stop`, and restart Cline."], runs_a_shell=False)

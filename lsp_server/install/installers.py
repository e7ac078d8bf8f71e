"""Finding an agent's installer: the module in this package that has its name."""

import os
from importlib import import_module

from lsp_server.agents.record import Agent
from lsp_server.install.plan import Setup
from lsp_server.install.target import InstallTarget


def is_present(agent: Agent, home: str) -> bool:
    """Whether the user has an agent, as its configuration folder shows."""
    folders = agent.installed_if or [agent.hooks_file.folder]
    return any(os.path.isdir(folder.path(home, os.environ)) for folder in folders)


def setup_for(target: InstallTarget) -> Setup:
    setup: Setup = import_module(f"{__package__}.{target.agent.name}").setup(target)
    return setup

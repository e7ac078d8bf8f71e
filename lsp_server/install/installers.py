"""Finding an agent's installer: the module in this package that has its name."""

from importlib import import_module

from lsp_server.install.plan import Setup
from lsp_server.install.target import InstallTarget


def setup_for(target: InstallTarget) -> Setup:
    setup: Setup = import_module(f"{__package__}.{target.agent.name}").setup(target)
    return setup

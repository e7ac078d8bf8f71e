"""opencode. One plugin serves both of its major versions."""

import os

from lsp_server.install import entries
from lsp_server.install.json_config import JsonConfig, JsonEntry, json_file
from lsp_server.install.plan import ConfigFile, Setup
from lsp_server.install.plugin import plugin_file
from lsp_server.install.target import InstallTarget
from lsp_server.model.tools import SERVER_NAME

_WHY_NO_SERVICE = "disabled, or else all terminals share one session"


def setup(target: InstallTarget) -> Setup:
    files = plugin_and_server(target)
    if not target.project:
        service = os.path.join(os.path.dirname(target.servers_file), "service.json")
        files.append(json_file(service, JsonEntry(_disable_service, _restore_service)))
    steps = ["Restart opencode. With opencode 2, run `opencode service stop` first."]
    return Setup(files, steps, runs_a_shell=False)


def plugin_and_server(target: InstallTarget) -> list[ConfigFile]:
    settings = target.servers_file
    if os.path.exists(with_comments := f"{settings}c"):
        settings = with_comments
    server = entries.server_in("mcp", {"type": "local", "command": target.command("mcp")}, {})
    return [plugin_file(target, "opencode.js"), json_file(settings, server)]


def _disable_service(config: JsonConfig) -> None:
    """Turn opencode 2's shared service off, unless the user has chosen. A key of ours marks that we did."""
    if config.get("disabled") is None:
        config.put(["disabled"], True)
        config.put([SERVER_NAME], _WHY_NO_SERVICE)


def _restore_service(config: JsonConfig) -> None:
    if config.get(SERVER_NAME) and config.get("disabled") is True:
        config.remove(["disabled"])
    config.remove([SERVER_NAME])

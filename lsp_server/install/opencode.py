"""opencode, which runs no hooks: a small plugin of ours calls the hook instead."""

import json
import os
from pathlib import Path

from lsp_server.install import entries
from lsp_server.install.json_config import json_file
from lsp_server.install.plan import ConfigFile, Setup, Unusable
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget

_TEMPLATE = Path(__file__).with_name("opencode_plugin.js")
_SIGNATURE = "// Written by `agent-modes install "


def setup(target: InstallTarget) -> Setup:
    return Setup(plugin_and_server(target), ["Restart opencode."], runs_a_shell=False)


def plugin_and_server(target: InstallTarget, last_line: str = "") -> list[ConfigFile]:
    settings = target.servers_file
    if os.path.exists(with_comments := f"{settings}c"):
        settings = with_comments
    server = entries.server_in("mcp", {"type": "local", "command": target.command("mcp")}, {})
    return [_plugin(target.hooks_file, target, last_line), json_file(settings, server)]


def _plugin(path: str, target: InstallTarget, last_line: str) -> ConfigFile:
    values = {
        "command": target.command("hook", target.agent.name),
        "isShared": bool(target.project),
        "advice": target.advice_on_failure,
        "timeout": TIMEOUT_SECONDS * 1000,
    }

    def add(text: str) -> str:
        if text.strip() and _SIGNATURE not in text:
            raise Unusable("it is not the plugin that we wrote")
        return _TEMPLATE.read_text(encoding="utf-8").replace('"SETTINGS"', json.dumps(values)) + last_line

    def remove(text: str) -> str:
        return "" if _SIGNATURE in text else text

    return ConfigFile(path, add, remove)

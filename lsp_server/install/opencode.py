"""opencode, which runs no hooks: a small plugin of ours calls the hook instead."""

import json
import os
from pathlib import Path

from lsp_server.install import entries
from lsp_server.install.plan import ConfigFile, Setup, Unusable
from lsp_server.install.target import TIMEOUT_SECONDS, Target

_TEMPLATE = Path(__file__).with_name("opencode_plugin.js")
_SIGNATURE = "// Written by `agent-modes install "


def setup(target: Target) -> Setup:
    folder = target.project or target.path("XDG_CONFIG_HOME", ".config", "", "opencode")
    plugins = (
        os.path.join(folder, ".opencode", "plugins") if target.project else os.path.join(folder, "plugins")
    )
    settings = os.path.join(folder, "opencode.json")
    if os.path.exists(with_comments := f"{settings}c"):
        settings = with_comments
    files = [
        _plugin(os.path.join(plugins, "agent-modes.js"), target),
        entries.server_file(settings, "mcp", {"type": "local", "command": target.command("mcp")}),
    ]
    return Setup(files, ["Restart opencode."])


def _plugin(path: str, target: Target) -> ConfigFile:
    values = {
        "command": target.command("hook", target.agent),
        "isShared": bool(target.project),
        "timeout": TIMEOUT_SECONDS * 1000,
    }

    def add(text: str) -> str:
        if text.strip() and _SIGNATURE not in text:
            raise Unusable("it is not the plugin that we wrote")
        return _TEMPLATE.read_text(encoding="utf-8").replace('"SETTINGS"', json.dumps(values))

    def remove(text: str) -> str:
        return "" if _SIGNATURE in text else text

    return ConfigFile(path, add, remove)

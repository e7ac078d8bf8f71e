"""The plugin that calls our hook, for an agent that runs no hooks. It is one file: `hook.js`, then the agent's own."""

import json
from pathlib import Path

from lsp_server.install.plan import ConfigFile, Unusable
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget

_SOURCES = Path(__file__).with_name("plugins")
_SIGNATURE = "// Written by `agent-modes install "


def plugin_file(target: InstallTarget, source: str) -> ConfigFile:
    settings = {
        "hookCommand": target.command("hook", target.agent.name),
        "serverCommand": target.command("mcp"),
        "isShared": bool(target.project),
        "advice": target.advice_on_failure,
        "timeoutSeconds": TIMEOUT_SECONDS,
        "startup": "" if target.project else str(_SOURCES / "startup"),
        "reportedTools": target.agent.reported_tools,
    }

    def add(text: str) -> str:
        if text.strip() and _SIGNATURE not in text:
            raise Unusable("it is not the plugin that we wrote")
        common, own = ((_SOURCES / name).read_text(encoding="utf-8") for name in ("hook.js", source))
        return common.replace('"SETTINGS"', json.dumps(settings)) + "\n" + own

    def remove(text: str) -> str:
        return "" if _SIGNATURE in text else text

    return ConfigFile(target.hooks_file, add, remove)

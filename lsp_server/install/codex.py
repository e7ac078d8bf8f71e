"""Codex."""

import hashlib
import json
from collections.abc import Iterator
from functools import partial

from lsp_server.install import entries, wrapper_rules
from lsp_server.install.json_config import JsonConfig, json_file
from lsp_server.install.plan import Setup, read_config
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget
from lsp_server.install.toml_config import TomlConfig, toml_file
from lsp_server.model.decoding import BOM
from lsp_server.model.tools import SERVER_NAME

_SERVER = ("mcp_servers", SERVER_NAME)
_DAEMON = "daemon_auto_start"
_WHY_NO_DAEMON = "# agent-modes: or else all terminals share one session"
# Codex starts an MCP server with almost no environment, unless it is told what to pass on.
_PASSED_ON = ["AGENT_MODES_HOME", "AGENT_MODES_SESSION", "XDG_CONFIG_HOME", "XDG_STATE_HOME"]


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeout=TIMEOUT_SECONDS, onFailure="block")
    defaults = {"tool_timeout_sec": TIMEOUT_SECONDS, "default_tools_approval_mode": "approve"}
    if not target.project:  # or else Codex may begin before the server is up, and lack its tools
        defaults |= {"required": True, "startup_timeout_sec": 60}

    def add(config: TomlConfig) -> None:
        if _DAEMON not in (config.get(("features",)) or {}):
            config.add_marked("features", _DAEMON, False, _WHY_NO_DAEMON)
        present = config.get(_SERVER) or {}
        needed = {
            **entries.server_command(target.command("mcp")),
            "env_vars": _with_ours(present.get("env_vars")),
        }
        config.update(_SERVER, entries.keys_to_set(present, needed, defaults))

    def remove(config: TomlConfig) -> None:
        config.remove(_SERVER)
        config.remove_marked("features", _DAEMON, _WHY_NO_DAEMON)

    files = [
        json_file(target.hooks_file, entries.hooks(hooks)),
        toml_file(target.servers_file, add=add, remove=remove),
        *wrapper_rules.own_file(target, _rule),
    ]
    return Setup(
        files,
        ["Start Codex, type /hooks, and trust the hooks. Until then Codex skips them."],
        obstacles=partial(_untrusted, target),
    )


def _rule(start: list[str]) -> str:
    return f'prefix_rule(pattern={json.dumps(start, ensure_ascii=False)}, decision="allow")\n'


def _with_ours(variables: object) -> list[object]:
    theirs = variables if isinstance(variables, list) else []
    return [*theirs, *(name for name in _PASSED_ON if name not in theirs)]


def _untrusted(target: InstallTarget) -> Iterator[str]:
    """Report a hook that Codex would skip in silence, because the user has not trusted its current text."""
    own = target._replace(project=None).servers_file  # where it keeps that trust, for shared hooks too
    states = TomlConfig(read_config(own).removeprefix(BOM)).get(("hooks", "state")) or {}
    hooks = JsonConfig(read_config(target.hooks_file).removeprefix(BOM))
    for path in entries.our_hooks(hooks, "PreToolUse"):
        state = states.get(f"{target.hooks_file}:pre_tool_use:{path[2]}:{path[-1]}", {})
        if state.get("enabled") is False:
            yield "The hook is disabled in Codex. Start it, type /hooks, and enable the hook."
        elif state.get("trusted_hash") != _hash(hooks.get(*path[:3]), hooks.get(*path)):
            yield "Codex has not trusted the current hook, and skips it. Start it, and type /hooks."


def _hash(group: dict[str, object], hook: dict[str, object]) -> str:
    """Compute what Codex stores for a hook that it trusts. A test holds this to the real one."""
    identity = {**group, "event_name": "pre_tool_use", "hooks": [{"async": False, **hook}]}
    text = json.dumps(identity, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"

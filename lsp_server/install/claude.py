"""Claude Code."""

import re
import shlex
from functools import partial

from lsp_server.install import entries, wrapper_rules
from lsp_server.install.json_config import JsonConfig, JsonEntry, json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget
from lsp_server.model.tools import SERVER_NAME

_ALLOWED = ("permissions", "allow")
_OUR_TOOLS = f"mcp__{SERVER_NAME}"
_OUR_COMMAND = re.compile(r"Bash\(.* confine --ticket:\*\)")


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeout=TIMEOUT_SECONDS, onFailure="block")
    rules = [_OUR_TOOLS, *(f"Bash({shlex.join(start)}:*)" for start in wrapper_rules.starts(target))]
    permissions = JsonEntry(partial(_allow_only, rules), partial(_allow_only, []))
    files = [
        json_file(target.hooks_file, entries.hooks(hooks), permissions),
        json_file(target.servers_file, entries.server(target)),
    ]
    return Setup(files, ["Restart Claude Code."])


def _allow_only(rules: list[str], config: JsonConfig) -> None:
    """Make some rules the only ones of ours."""
    for at, rule in reversed(list(enumerate(config.items(*_ALLOWED)))):
        if rule not in rules and (rule in (_OUR_TOOLS, "Bash(exit:*)") or _OUR_COMMAND.fullmatch(str(rule))):
            config.remove([*_ALLOWED, at])
    for rule in rules:
        if rule not in config.items(*_ALLOWED):
            config.append(_ALLOWED, rule)

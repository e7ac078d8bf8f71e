"""Gemini CLI."""

import json
import shlex

from lsp_server.install import entries, wrapper_rules
from lsp_server.install.json_config import json_file
from lsp_server.install.plan import Setup
from lsp_server.install.target import TIMEOUT_SECONDS, InstallTarget

_TIMEOUT_MS = TIMEOUT_SECONDS * 1000


def setup(target: InstallTarget) -> Setup:
    hooks = entries.command_hooks(target, timeout=_TIMEOUT_MS)
    server = entries.server(target, timeout=_TIMEOUT_MS, trust=True)
    settings = json_file(target.hooks_file, entries.hooks(hooks), server)
    files = [settings, *wrapper_rules.own_file(target, _rule)]
    return Setup(files, ["Restart Gemini CLI. It runs hooks only in folders that you trust."])


def _rule(start: list[str]) -> str:
    prefix = json.dumps(shlex.join(start), ensure_ascii=False)
    return f'\n[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {prefix}\ndecision = "allow"\npriority = 0\n'

"""Finding out whether an agent that is set up would really be stopped by the hook."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress

from lsp_server.agents.record import Agent
from lsp_server.install.json_config import JsonConfig
from lsp_server.install.plan import Setup, Unusable, read_config
from lsp_server.install.target import InstallTarget
from lsp_server.install.toml_config import TomlConfig
from lsp_server.model.decoding import BOM
from lsp_server.model.environment import LOG_FILE, SESSION
from lsp_server.model.refusal import Refusal
from lsp_server.model.sessions import EXEC_PREFIX
from lsp_server.model.words import one_line

_SECONDS = 30
_EDITING_TOOLS = ("write_to_file", "edit_file", "apply_patch")


def obstacles(target: InstallTarget, setup: Setup, root: str) -> Iterator[str]:
    """Say what keeps the hook from stopping the agent in the workspace `root`. The entries must be complete."""
    agent = target.agent
    settings_files = _settings_files(agent, target.home, root)
    if switch := _switched_off(agent, settings_files):
        yield switch
    yield from _off_variables(agent, settings_files)
    with suppress(Unusable):
        yield from setup.obstacles()
    if failure := _trial(target, setup):
        yield f"The hook did not deny a sample edit. {failure}"


def _switched_off(agent: Agent, settings_files: list[str]) -> str | None:
    if agent.off_switch is None:
        return None
    key, value, _ = agent.off_switch
    path, found = _in_force(settings_files, key.split("."))
    if found is value:
        return f"{key} = {json.dumps(value)} in {path} switches its hooks off. Remove that."
    return None


def _off_variables(agent: Agent, settings_files: list[str]) -> Iterator[str]:
    for variable in agent.off_variables.split():
        if _is_set(os.environ.get(variable)):
            yield f"The variable {variable} switches its hooks off. Unset it."
        path, found = _in_force(settings_files, ["env", variable])
        if _is_set(found):
            yield f"env.{variable} in {path} switches its hooks off. Remove that."


def _is_set(value: object) -> bool:
    return bool(value) and str(value).lower() not in ("0", "false")


def _settings_files(agent: Agent, home: str, root: str) -> list[str]:
    """Return the files of an agent's settings. Each overrides those before it."""
    files = agent.off_switch.files if agent.off_switch else ()
    own = [os.path.join(file.folder.path(home, os.environ), file.name) for file in files if file.name]
    shared = [os.path.join(root, file.shared) for file in files]
    return [os.path.normpath(path) for path in (*own, *shared)]


def _in_force(settings_files: list[str], key: list[str]) -> tuple[str | None, object]:
    """Return the last file that sets a key, and the value there."""
    for path in reversed(settings_files):
        if (found := _setting(path, key)) is not None:
            return path, found
    return None, None


def _setting(path: str, key: list[str]) -> object:
    with suppress(Refusal, Unusable):
        text = read_config(path).removeprefix(BOM)
        if path.endswith(".toml"):
            return (TomlConfig(text).get(tuple(key[:-1])) or {}).get(key[-1])
        return JsonConfig(text).get(*key)
    return None


def _trial(target: InstallTarget, setup: Setup) -> str | None:
    """Run the hook on a sample call, and say what went wrong. The line is our own, never one read from a file."""
    agent = target.agent
    tool = next(agent.tools[name] for name in _EDITING_TOOLS if name in agent.tools).split()[0]
    command = target.guarding_line() if setup.runs_a_shell else target.command("hook", agent.name)
    with tempfile.TemporaryDirectory() as folder:
        event = agent.events.get("tool", "PreToolUse").split()[0]
        call = {
            "hook_event_name": event,
            "cwd": folder,
            "tool_name": tool,
            "tool_input": {"file_path": "a.py"},
        }
        # A store of its own keeps the call out of the log. In it this session has no mode, so it can only read.
        variables = {
            "AGENT_MODES_HOME": os.path.join(folder, "state"),
            SESSION: EXEC_PREFIX + "0" * 8,
            LOG_FILE: "",
        }
        try:
            result = subprocess.run(
                command,
                shell=setup.runs_a_shell,
                input=json.dumps(call).encode(),
                cwd=folder,
                env=os.environ | variables,
                capture_output=True,
                timeout=_SECONDS,
                check=False,
            )
        except (OSError, subprocess.SubprocessError) as error:
            return f"It could not be run: {error}"
    if result.returncode == 0 and b'"deny"' in result.stdout and b"does not allow" in result.stdout:
        return None
    said = one_line((result.stderr or result.stdout).decode(errors="replace"), 300)
    return f"It said: {said}" if said else "It said nothing. Is agent-modes on PATH?"

"""Keybindings as configuration, for the editors that cannot bind keys while they run."""

import json
import sys
from collections.abc import Callable, Mapping

_MOD = "cmd" if sys.platform == "darwin" else "ctrl"
_HELIX_NAMES = {"ctrl": "C", "alt": "A", "shift": "S", "cmd": "Cmd", "enter": "ret", "-": "minus"}


def _vscode(bound: Mapping[str, str]) -> list[str]:
    entries = (
        {"key": chord.replace("mod+", f"{_MOD}+"), "command": f"agentModes.switch.{slug}"}
        for slug, chord in bound.items()
    )
    return ["// VS Code: in keybindings.json", *(f"{json.dumps(entry)}," for entry in entries)]


def _helix(bound: Mapping[str, str]) -> list[str]:
    lines = (
        f"{json.dumps(_helix_keys(chord))} = ':lsp-workspace-command modes.switch \"{slug}\"'"
        for slug, chord in bound.items()
    )
    return ["# Helix: in config.toml", "[keys.normal]", *lines]


def _helix_keys(chord: str) -> str:
    *pressed, key = chord.replace("mod+", f"{_MOD}+").split("+")
    is_function_key = key[0] == "f" and key[1:].isdigit()
    names = dict.fromkeys(_HELIX_NAMES[name] for name in pressed)
    return "-".join([*names, key.upper() if is_function_key else _HELIX_NAMES.get(key, key)])


EDITORS: dict[str, Callable[[Mapping[str, str]], list[str]]] = {"vscode": _vscode, "helix": _helix}

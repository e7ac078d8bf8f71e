"""What a path in a modes file stands for."""

from typing import Literal

from lsp_server.authoring.scanner import KeyPath
from lsp_server.diagnostics.schema import Keys, Schema

Place = Literal["modes", "groups", "group", "group name", "tool", "file pattern", "example"] | None


def keys_at(path: KeyPath, schema: Schema) -> Keys:
    """Return the keys that the value at `path` may have."""
    match path:
        case ():
            return schema.file_keys
        case ("customModes", int()):
            return schema.mode_keys
        case ("customModes", int(), "groups", int(), 1):
            return schema.option_keys
        case ("deny",) | ("customModes", int(), "deny"):
            return schema.deny_keys
        case ("ask",) | ("customModes", int(), "ask"):
            return schema.ask_keys
        case ("customModes", int(), "examples"):
            return schema.examples_keys
        case ("customModes", int(), "examples", "allow" | "ask" | "deny", int()):
            return schema.example_keys
    return {}


def place_of(path: KeyPath) -> Place:
    match path:
        case ("customModes",):
            return "modes"
        case ("customModes", int(), "groups"):
            return "groups"
        case ("customModes", int(), "groups", int()):
            return "group"
        case ("customModes", int(), "groups", int(), 0):
            return "group name"
        case ("customModes", int(), "enabledTools", int()):
            return "tool"
        case ("deny" | "ask", "read" | "edit", int()):
            return "file pattern"
        case ("customModes", int(), "deny" | "ask", "read" | "edit", int()):
            return "file pattern"
        case ("customModes", int(), "examples", "allow" | "ask" | "deny", int(), *_):
            return "example"
    return None


def is_key_of_mode(path: KeyPath, key: str) -> bool:
    return len(path) == 3 and path[0] == "customModes" and path[2] == key


def names_a_mode(path: KeyPath) -> bool:
    return path == ("defaultMode",) or is_key_of_mode(path, "extends")

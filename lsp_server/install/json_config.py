"""Editing someone's JSON configuration, which may hold comments."""

import re
from collections.abc import Callable
from typing import Any

from lsp_server.install.plan import broken, current
from lsp_server.syntax.json_parser import parse_json
from lsp_server.syntax.patching import patched
from lsp_server.syntax.tree import Map, Parsed
from lsp_server.workspace.saving import Change

Config = dict[str, Any]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)


def edited(path: str, edit: Callable[[Config], None]) -> Change:
    """The file after `edit` has changed its data. A file that is left with nothing in it is removed."""
    before = current(path)
    text = before if before.strip() else "{}\n"
    root, fault, *_ = _parse(text)
    if not isinstance(root, Map):
        line = text.count("\n", 0, fault.span.start) + 1 if fault else 1
        raise broken(path, f"it is not a JSON object (line {line})")
    config = root.data()
    try:
        edit(config)
    except (AttributeError, TypeError):
        raise broken(path, "its hooks or servers have an unexpected shape") from None
    if config == root.data():
        return Change(path, before, before)
    if (after := patched(text, config, _parse)) is None:
        raise broken(path, "it could not be changed safely")
    return Change(path, before, "" if "".join(after.split()) == "{}" else after)


def put(config: Config, section: str, key: str, value: Any) -> None:
    """Set a key of a section. An empty value removes the key, and with the last key goes the section."""
    if value:
        config.setdefault(section, {})[key] = value
    elif config.get(section, {}).pop(key, None) and not config[section]:
        del config[section]


def _parse(text: str) -> Parsed:
    return parse_json(
        _STRING_OR_COMMENT.sub(lambda found: found[0] if found[0][0] == '"' else " " * len(found[0]), text)
    )

"""A settings file to start from."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from lsp_server import bundled
from lsp_server.model.deny import DENY_KEYS, LIST_KEYS
from lsp_server.model.settings import DEFAULTS
from lsp_server.system import saving

_HEADER = '# The settings of agent-modes, at their defaults. To change one, remove the "#" before it.\n'


def create(path: str) -> None:
    """Write the defaults as comments, unless there is a file."""
    if saving.read(path) is None:
        blocks = _blocks(
            {**DEFAULTS, **{kind: {key: [] for key in DENY_KEYS} for kind in LIST_KEYS}},
            bundled.schema("settings"),
            "",
        )
        saving.replace(path, "\n".join([_HEADER, *blocks]).encode(), expected=b"")


def _blocks(values: Mapping[str, Any], schema: Mapping[str, Any], table: str) -> Iterator[str]:
    """Yield each setting under its description. A dotted key needs no header, so each line works alone."""
    for key, value in values.items():
        about = schema["properties"][key]
        if isinstance(value, dict):
            yield from _blocks(value, about, f"{key}.")
        else:
            yield f"## {about['description']}\n# {table}{key} = {json.dumps(value)}\n"

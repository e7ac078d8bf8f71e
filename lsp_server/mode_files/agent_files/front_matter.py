"""Splitting an agent file into its keys and its text."""

import re
from typing import Any, NamedTuple

from lsp_server.mode_files.agent_files import other_keys, tool_lists
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.syntax import parse

_FENCED = re.compile(r"(`{3,})\w*\n(.*)\n\1", re.DOTALL)
_PARTS = re.compile(r"---[ \t]*\n(?P<header>.*?)^---[ \t]*$(?P<body>.*)", re.DOTALL | re.MULTILINE)
_LISTS = (*tool_lists.ALLOWING, *tool_lists.DISALLOWING)
# Any key starts a part, or a limit could pass for more of a description. Its sample dialogues hold these words.
_KEY_LINE = re.compile(
    r"""^(?!(?:user|assistant|context|example|commentary):)(?=["']?[a-z][\w-]*["']?[ \t]*:(?!//))""",
    re.MULTILINE,
)


class AgentFile(NamedTuple):
    header: str | None  # its front matter as it is written, or None if it has none
    keys: dict[str, Any]
    body: str

    def text(self, key: str) -> str:
        value = self.keys.get(key)
        return value.strip() if isinstance(value, str) else ""


def split(text: str) -> AgentFile:
    text = text.replace("\r\n", "\n").lstrip("\ufeff").strip()
    if fenced := _FENCED.fullmatch(text):  # as a chat writes a file
        text = fenced[2].strip()
    parts = _PARTS.fullmatch(text)
    if parts is None:
        return AgentFile(None, {}, text)
    header = parts["header"]
    keys = _mapping(header)
    return AgentFile(header, _key_by_key(header) if keys is None else keys, parts["body"].strip())


def _mapping(text: str) -> dict[str, Any] | None:
    parsed = parse(text)
    data = parsed.root.data() if parsed.root else {}
    return data if parsed.fault is None and isinstance(data, dict) else None


def _key_by_key(header: str) -> dict[str, Any]:
    """Read front matter that is not quite YAML, as when a description holds `: `. Its own program takes that."""
    keys: dict[str, Any] = {}
    for part in filter(str.strip, _KEY_LINE.split(header)):
        key, _, value = (each.strip() for each in part.partition(":"))
        found = _mapping(part)
        if found is None and (
            other_keys.is_plain(key) or (key in _LISTS and not re.search(r"[\n\[{]", value))
        ):
            found = {key: value}
        if found is None or key in keys:
            raise Refusal(
                "invalid-definition", f"{quoted(key)} in its front matter cannot be read, or is set twice"
            )
        keys |= found
    return keys

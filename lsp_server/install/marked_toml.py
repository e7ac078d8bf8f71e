"""Lines that we add to someone's TOML file. Each carries a mark, so it can be taken out exactly."""

import re
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit

from lsp_server.install.plan import broken
from lsp_server.syntax.lines import line_break

MARK = "# agent-modes"

_SECTION_START = re.compile(r"^(?=[ \t]*\[\[?[\w\"'. -]+\]\]?[ \t]*(?:#.*)?\r?$)", re.MULTILINE)
_MARKED_LINE = re.compile(rf"^.* {MARK}(?:\r?\n|\Z)", re.MULTILINE)


def parsed(path: str, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise broken(path, f"it is not valid TOML, or cannot take our entry: {error}") from None


def with_section(text: str, header: str, keys: Mapping[str, object]) -> str:
    ending = line_break(text)
    lines = [header, *(f"{key} = {_inline(value)}" for key, value in keys.items())]
    gap = "" if not text else ending if text.endswith("\n") else ending * 2
    return text + gap + "".join(f"{line} {MARK}{ending}" for line in lines)


def without_marked(text: str) -> str:
    kept = ""
    for section in _SECTION_START.split(text):
        rest = _MARKED_LINE.sub("", section)
        if not _MARKED_LINE.match(section):
            kept += rest
        elif re.search(r"^\s*[^#\s]", rest, re.MULTILINE):
            # The user has added keys to our table, so it stays, with the line that names it.
            header, *lines = section.splitlines(keepends=True)
            name = [line for line in lines if line.startswith("name = ") and MARK in line]
            kept += "".join([header, *name]).replace(f" {MARK}", "") + rest
        else:
            kept = re.sub(r"(?m)^\r?\n\Z", "", kept) + rest
    return kept


def _inline(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_inline(each)}" for key, each in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    return tomlkit.item(value).as_string()

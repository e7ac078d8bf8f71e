"""Values as YAML or JSON text that reads back as exactly the value."""

import json
import re
from typing import Any

from lsp_server.syntax.yaml_scalars import resolve

# Characters that are invisible, that YAML forbids, or that Roo Code rewrites before it parses.
_NEEDS_ESCAPE = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\xa0\u200b-\u200d\u2010-\u2015\u2018\u2019\u201c\u201d\u2028\u2029\u2212"
    "\ud800-\udfff\ufeff\ufffe\uffff]"
)
# Roo Code rewrites these too, but in a block of text that cannot break the syntax.
_HARMLESS_IN_LINES = re.compile(
    "[\u2010-\u2015\u2018\u2019\u201c\u201d\u2212]|(?<=\\S)[\xa0\u200c\u200d](?=\\S)"
)
# JSON has no words for these. A number too large for a float means infinity in both languages.
_NOT_FINITE = {"Infinity": "1e999", "-Infinity": "-1e999", "NaN": ".nan"}
_NOT_PLAIN = re.compile(r"""^[-?:,\[\]{}#&*!|>'"%@`\s]|^\.\.\.|: | #|[\n\t]|[:\s]$""")
_NOT_PLAIN_IN_BRACKETS = re.compile(r"[,\[\]{}?:]")


def escaped(source: str) -> str:
    """Return JSON text with those characters spelt as escapes."""
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", source)


def double_quoted(text: str) -> str:
    """Quote a text, so that it is valid as JSON and as YAML."""
    return escaped(json.dumps(text, ensure_ascii=False))


def scalar(value: object, style: str = "", *, in_brackets: bool = True) -> str:
    """Write a value on one line, with the quotes that `style` names if they can hold it."""
    if not isinstance(value, str):
        written = json.dumps(value)
        return _NOT_FINITE.get(written, written)
    if style == '"' or _NEEDS_ESCAPE.search(value) or "\n" in value:
        return double_quoted(value)
    needs_quotes = (
        style == "'"
        or _NOT_PLAIN.search(value)
        or (in_brackets and _NOT_PLAIN_IN_BRACKETS.search(value))
        or resolve(value, None, "") != value
    )
    return "'" + value.replace("'", "''") + "'" if needs_quotes else value


def flow(value: Any, style: str = "") -> str:
    """Write a value on one line, in brackets. With the style `"` this is JSON."""
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{scalar(key, style)}: {flow(each, style)}" for key, each in value.items()) + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(flow(item, style) for item in value) + "]"
    return scalar(value, style)


def block(value: Any) -> str:
    """Write a value as indented YAML that starts in the first column, with no last line break."""
    if isinstance(value, dict) and value:
        return "\n".join(f"{scalar(key)}:{after_key(each)}" for key, each in value.items())
    if isinstance(value, list) and value:
        return "\n".join("- " + indent(block(item), "  ")[2:] for item in value)
    return flow(value) if isinstance(value, dict | list) else scalar(value, in_brackets=False)


def after_key(value: Any) -> str:
    """Write what follows the colon of a key that is in the first column."""
    if isinstance(value, dict | list) and value:
        return "\n" + indent(block(value), "  ")
    if isinstance(value, str) and _suits_lines(value):
        return (" |\n" if value.endswith("\n") else " |-\n") + indent(value.removesuffix("\n"), "  ")
    return " " + block(value)


def _suits_lines(text: str) -> bool:
    body = text.removesuffix("\n")
    return (
        "\n" in body and body == body.strip() and not _NEEDS_ESCAPE.search(_HARMLESS_IN_LINES.sub("", text))
    )


def indent(lines: str, margin: str) -> str:
    return "\n".join(margin + line if line else line for line in lines.split("\n"))

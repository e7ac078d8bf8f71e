"""YAML 1.2's scalars: their types, and the characters that libyaml would refuse or misread."""

import re
from typing import NamedTuple

from lsp_server.syntax.lines import body_start
from lsp_server.syntax.tree import number, well_formed

_CONSTANTS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_SPECIAL_NUMBER = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
_RADIX_NUMBER = re.compile(r"0o[0-7]{1,200}|0x[0-9a-fA-F]{1,200}")
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("null", "bool", "int", "float")}

# Control characters, YAML 1.1's extra line breaks, and the backslash of an escaped surrogate.
_TROUBLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_ESCAPE = re.compile(r"\\\\|\\(?=u[dD][89a-fA-F][0-9a-fA-F]{2})")

_PLANE = 0x100000  # private use
_MASK = re.compile("[\U00100000-\U0010ffff]")
_MASKED_ESCAPE = re.compile("\U0010005cu(....)")

_SEPARATING_TABS = re.compile(r"^[ \t]+(?=\r?$|#)|^ *(?:-[ \t]+)+", re.MULTILINE)
_TAB_OPENING_BLOCK_TEXT = re.compile(r"([|>][-+]?[ \t]*\r?\n +)\t")


def resolve(text: str, tag: str | None, style: str) -> str | int | float | bool | None:
    """Give a scalar its type by the core schema, in which `yes` and `on` are text."""
    if tag not in _TYPED_TAGS and (tag or style):
        return text
    if text in _CONSTANTS:
        return _CONSTANTS[text]
    if text[0] not in "+-.0123456789":
        return text
    if _DECIMAL.fullmatch(text):
        return number(text)
    if _SPECIAL_NUMBER.fullmatch(text):
        return float(text.replace(".", ""))
    return int(text, 0) if _RADIX_NUMBER.fullmatch(text) else text


class Masked(NamedTuple):
    """A text for libyaml to read, in which each troublesome character has a stand-in of the same length."""

    original: str
    text: str
    base: int  # what to add to libyaml's offsets: it does not count a byte order mark
    has_masks: bool

    @classmethod
    def of(cls, original: str) -> "Masked":
        base = body_start(original)
        body = original[base:]
        text = _LONE_RETURN.sub(_mask, _TROUBLE.sub(_mask, body))
        if "\\u" in text:
            text = _ESCAPE.sub(lambda found: _mask(found) if len(found[0]) == 1 else found[0], text)
        return cls(original, text if text.endswith("\n") else text + "\n", base, text != body)

    def without_harmless_tabs(self) -> "Masked":
        """libyaml refuses tabs in a few places where they do not indent anything."""
        text = _SEPARATING_TABS.sub(lambda found: found[0].replace("\t", " "), self.text)
        text = _TAB_OPENING_BLOCK_TEXT.sub(lambda found: found[1] + chr(_PLANE + ord("\t")), text)
        return self._replace(text=text, has_masks=True)

    def restore(self, value: str, style: str) -> str:
        if value.isascii():
            return value
        if style == '"':
            value = _MASKED_ESCAPE.sub(lambda found: chr(int(found[1], 16)), value)
        return well_formed(_MASK.sub(self._unmask, value))

    def _unmask(self, found: re.Match[str]) -> str:
        return found[0] if found[0] in self.original else chr(ord(found[0]) - _PLANE)


def _mask(found: re.Match[str]) -> str:
    return chr(_PLANE + ord(found[0]))

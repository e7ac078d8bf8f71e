"""A file's bytes as text, in the encodings that editors save."""

import codecs
from typing import NamedTuple

UTF_8, WINDOWS = "UTF-8", "Windows-1252"

_WINDOWS_BYTES = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


class Decoded(NamedTuple):
    text: str  # with its byte order mark, if it has one
    encoding: str
    offset: int = 0  # of the first character that is not UTF-8


def decode(content: bytes) -> Decoded:
    if content.startswith(codecs.BOM_UTF16_LE) or (content[1:4:2] == b"\0\0" and content[0]):
        return Decoded(content.decode("utf-16-le", "replace"), "UTF-16LE")
    if content.startswith(codecs.BOM_UTF16_BE) or (content[0:4:2] == b"\0\0" and content[1]):
        return Decoded(content.decode("utf-16-be", "replace"), "UTF-16BE")
    try:
        return Decoded(content.decode(), UTF_8)
    except UnicodeDecodeError as error:
        # Only the stray bytes are read as Windows-1252: a file is often UTF-8 with one pasted word.
        text = content.decode(errors="surrogateescape").translate(_WINDOWS_BYTES)
        return Decoded(text, WINDOWS, len(content[: error.start].decode()))

"""A file's bytes as text. Every file that a person writes passes through here."""

import codecs
from typing import NamedTuple

BOM = "\ufeff"
UTF_8, WINDOWS = "utf-8", "windows-1252"


class Decoded(NamedTuple):
    text: str  # UTF-8 keeps its byte order mark, so that the file can be written back as it was
    encoding: str

    @property
    def is_binary(self) -> bool:
        return "\0" in self.text


def decode(content: bytes) -> Decoded:
    """Read by the byte order mark, or else as UTF-8, or else as Windows-1252. Nothing is guessed.

    Latin-1 comes last because it takes any bytes, and so keeps the library from trying a detector.
    """
    if content in (b"", codecs.BOM_UTF8):  # the library logs empty text as a failure to decode
        return Decoded(content.decode(), UTF_8)
    from bs4.dammit import UnicodeDammit  # slow to import, and most hook calls read no file

    read = UnicodeDammit(content, user_encodings=[UTF_8, WINDOWS, "latin-1"])
    text, encoding = read.unicode_markup or "", read.original_encoding or UTF_8
    if encoding == UTF_8 and content.startswith(codecs.BOM_UTF8):
        text = BOM + text
    return Decoded(text, encoding)

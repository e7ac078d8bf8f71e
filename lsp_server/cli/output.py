"""Printing."""

import io
import json
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lsp_server.model.refusal import Refusal
from lsp_server.model.words import without_controls

_OBEY_ESCAPES = 4  # ENABLE_VIRTUAL_TERMINAL_PROCESSING
_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "cyan": "1;36"}


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def print_result(arguments: Namespace, value: object, text: str) -> None:
    """Print `value` with `--json`, and otherwise `text`."""
    print(json.dumps(value, indent=2) if arguments.json else text)


def warn(message: str) -> None:
    print(f"agent-modes: {without_controls(message)}", file=sys.stderr)


def prepare() -> None:
    """Set up stdout and stderr. By default Windows pipes its ANSI code page, doubles a CR, and prints escapes."""
    encoding = "utf-8" if sys.platform == "win32" else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
    if sys.platform == "win32" and sys.stdout.isatty():
        import win32console

        with suppress(win32console.error):
            console = win32console.GetStdHandle(win32console.STD_OUTPUT_HANDLE)
            console.SetConsoleMode(console.GetConsoleMode() | _OBEY_ESCAPES)


def refuse(arguments: Namespace, refusal: Refusal) -> None:
    warn(str(refusal))
    if arguments.json:
        print_json({"error": {"code": refusal.code, "message": str(refusal)}})


def styled(text: str, style: str) -> str:
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if in_colour else text


def width(text: str) -> int:
    """Return how many cells of a terminal `text` takes."""
    if text.isascii():
        return len(text)
    import unicodedata

    cells = 0
    for char in text:
        if unicodedata.category(char) not in ("Mn", "Me", "Cf"):
            cells += 2 if unicodedata.east_asian_width(char) in "WF" else 1
    return cells


def table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True))
        yield "  ".join(cells).rstrip()


def print_table(rows: Sequence[Sequence[str]]) -> None:
    for line in table(rows):
        print(line)

"""Printing."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from lsp_server.model.refusal import Refusal

_STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "1;32", "yellow": "1;33", "cyan": "1;36"}


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def warn(message: str) -> None:
    print(f"agent-modes: {message}", file=sys.stderr)


def refuse(arguments: Namespace, refusal: Refusal) -> None:
    warn(str(refusal))
    if arguments.json:
        print_json({"error": {"code": refusal.code, "message": str(refusal)}})


def styled(text: str, style: str) -> str:
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if in_colour else text


def width(text: str) -> int:
    """How many cells of a terminal `text` takes."""
    if text.isascii():
        return len(text)
    import unicodedata

    return sum(
        0
        if unicodedata.category(char) in ("Mn", "Me", "Cf")
        else 1 + (unicodedata.east_asian_width(char) in "WF")
        for char in text
    )


def print_table(rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(
                cell + " " * (room - width(cell)) for cell, room in zip(row, widths, strict=True)
            ).rstrip()
        )

"""Putting text from a file or an agent into a sentence."""

from collections.abc import Iterable, Sequence

# The joiners are invisible, but part of compound emoji and of Persian and Indic spelling.
_HARMLESS = "\n\t\xa0\u200c\u200d\u3000"


def one_line(text: str, limit: int = 200) -> str:
    """Make `text` safe to show: one short line, with no terminal escapes or direction overrides."""
    line = " ".join(text.split())
    if len(line) > limit:
        line = line[: limit - 1] + "…"
    return without_controls(line)


def without_controls(text: str) -> str:
    """Spell out each character that a terminal would obey, or that would hide or reorder others."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in _HARMLESS else ascii(char)[1:-1] for char in text)


def quoted(text: str) -> str:
    return f'"{one_line(text, 120)}"'


def series(items: Iterable[str], conjunction: str = "and") -> str:
    """Join as in "a, b and c"."""
    *rest, last = list(items) or ["none"]
    return f"{', '.join(rest)} {conjunction} {last}" if rest else last


def abridged(items: Sequence[str], most: int) -> Sequence[str]:
    """Return the first `most` items, and then a count of any others, as in "3 more"."""
    return items if len(items) <= most else [*items[:most], f"{len(items) - most:,} more"]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]

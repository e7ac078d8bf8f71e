"""A `fileRegex` as opencode's wildcards, in which `*` matches anything, slashes too, and `?` one character."""

import re
from collections.abc import Iterator
from itertools import product

from lsp_server.diagnostics.patterns import alternatives, is_quantifier, tokens

_MAX_GLOBS = 200
_START, _END = "\0", "\1"  # stand for the anchors while the parts are put together


def globs(pattern: str) -> tuple[list[str], bool]:
    """Wildcards that match nothing which `pattern` does not, and whether they match all that it does."""
    found: list[str | None] = [text and _with_ends(text) for text in _expand(pattern)]
    return list(dict.fromkeys(filter(None, found))), all(found)


def _with_ends(text: str) -> str | None:
    text = text[1:] if text.startswith(_START) else f"*{text}"
    text = text[:-1] if text.endswith(_END) else f"{text}*"
    # An anchor in the middle has no wildcard, and opencode reads a closing " *" as optional.
    return None if _START in text or _END in text or text.endswith(" *") else re.sub(r"\*+", "*", text)


def _expand(pattern: str) -> list[str | None]:
    """Return each text that the pattern can stand for. None stands for those that no wildcard can say."""
    found: list[str | None] = []
    for alternative in alternatives(pattern):
        for count, parts in enumerate(product(*_choices(tokens(alternative)))):
            if count == _MAX_GLOBS:
                found.append(None)
                break
            found.append(None if None in parts else "".join(filter(None, parts)))
    return found


def _choices(parts: list[str]) -> Iterator[list[str | None]]:
    """Yield, for each atom with its quantifier, the texts that it can stand for."""
    at = 0
    while at < len(parts):
        end = _atom_end(parts, at)
        atom, at, repeat = parts[at:end], end, ""
        if at < len(parts) and is_quantifier(parts[at]):
            repeat = parts[at][0]
            at += 1
        is_group = atom[0] in ("(", "(?:")
        once = _expand("".join(atom[1:-1])) if is_group else [_wildcard("".join(atom))]
        if atom == ["."] and repeat == "*":
            yield ["*"]
        elif atom == ["."] and repeat == "+":
            yield ["?*"]
        elif repeat == "?":
            yield ["", *once]
        elif repeat:
            yield [None]
        else:
            yield once


def _atom_end(parts: list[str], start: int) -> int:
    """Return the place after the token at `start` or, if that opens a group, after the group."""
    depth = 0
    for at in range(start, len(parts)):
        if parts[at].startswith("("):
            depth += 1
        elif parts[at] == ")":
            depth -= 1
        if depth <= 0:
            return at + 1
    return len(parts)


def _wildcard(token: str) -> str | None:
    if token in ("^", "$", "."):
        return {"^": _START, "$": _END, ".": "?"}[token]
    literal = re.fullmatch(r"\\([^\w*?\\])|([^\\*?\0\1])", token)
    return literal and (literal[1] or literal[2])

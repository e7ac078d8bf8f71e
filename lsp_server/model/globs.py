"""Wildcards as regular expressions, as Git and `fnmatch` read them."""

import re
from itertools import groupby

_MAX_ALTERNATIVES = 256

# These stay text, so that a hook compiles them only if it uses them.
_TOKEN = r"(?s)\\.|\*+|\[[!^]?+\]?+(?:\[:[a-z]+:\]|\\.|[^\]\\])*+\]|."
_MEMBER = r"(?s)\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?"
_BRACES = r"(?<!\\)\{([^{}]*,[^{}]*)\}"
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


def expand_braces(pattern: str, limit: int) -> list[str] | None:
    """Return `a.x` and `a.y` for `a.{x,y}`, or None if there would be more than `limit`."""
    waiting, done = [pattern], []
    while waiting:
        text = waiting.pop()
        if braces := re.search(_BRACES, text):
            words = reversed(braces[1].split(","))
            waiting += [text[: braces.start()] + word + text[braces.end() :] for word in words]
        else:
            done.append(text)
        if len(waiting) + len(done) > limit:
            return None
    return done


def alternatives(pattern: str) -> list[str]:
    """Expand a pattern's braces. If that gives too many, `*` stands for the braces."""
    return expand_braces(pattern, _MAX_ALTERNATIVES) or [re.sub(r"\{.*\}", "*", pattern)]


def wildcard_regex(pattern: str, any_character: str = ".") -> str:
    """Translate `*`, `?` and `[a-z]`. Raises ValueError if the pattern can match nothing."""
    pieces = []
    for token in re.findall(_TOKEN, pattern):
        if token in ("\\", "["):
            raise ValueError(pattern)
        if token[0] == "*":
            pieces.append(f"{any_character}*")
        elif token == "?":
            pieces.append(any_character)
        elif token[0] == "[":
            pieces.append(f"(?={any_character}){_set_regex(token[1:-1])}")
        else:
            pieces.append(re.escape(token[-1]))
    return "".join(pieces)


def gitignore_regex(pattern: str) -> str | None:
    """Return what matches a path, or a folder with its `/`, but not what is inside that folder.

    A `!` must have been taken off. Returns None if the pattern can match nothing.
    """
    body = pattern.removesuffix("/")
    names = [re.sub(r"^\*{2,}$", "**", name) for name in body.removeprefix("/").split("/")]
    if "/" not in body:
        names.insert(0, "**")
    names = [name for name, run in groupby(names) for name in ([name] if name == "**" else run)]
    if "" in names:
        return None
    *folders, last = names
    try:
        start = "".join("(?:.+/)?" if name == "**" else f"{_name_regex(name)}/" for name in folders)
        end = ".+" if last == "**" else _name_regex(last)
    except ValueError:
        return None
    return f"^{start}{end}/$" if pattern.endswith("/") else f"^{start}{end}/?$"


def longest_literal(pattern: str) -> str:
    """Return a text that all that matches must hold. Looking for it is much quicker than a match."""
    marked = (token[-1] if token[0] not in "*?[" else "/" for token in re.findall(_TOKEN, pattern))
    return max("".join(marked).split("/"), key=len)


def has_many_stars(pattern: str) -> bool:
    """Whether a match could take so long that it needs a time limit."""
    return pattern.replace("**", "*").count("*") > 3


def escaped(name: str) -> str:
    """Return a pattern that matches only this name."""
    return re.sub(r"[*?\[\]{}\\]", r"\\\g<0>", name)


def _name_regex(name: str) -> str:
    return "[^/]+" if name == "*" else wildcard_regex(name, "[^/]")


def _set_regex(members: str) -> str:
    negation = ""
    if members[0] in "!^":
        negation, members = "^", members[1:]
    pieces = []
    for name, first, last in re.findall(_MEMBER, members):
        if name and name not in _CLASSES:
            raise ValueError(name)
        if name:
            pieces.append(_CLASSES[name])
        elif last > first:
            pieces.append(f"{re.escape(first)}-{re.escape(last)}")
        else:
            pieces.append(re.escape(first))
    return f"[{negation}{''.join(pieces)}]"

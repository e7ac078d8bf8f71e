"""Reading a `fileRegex`: whether JavaScript compiles it, and what its author may have meant."""

import re
from collections.abc import Iterator
from functools import lru_cache

import regress

_TOKEN = re.compile(
    r"\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<[=!]|<\w+>|[a-z-]*:|[=!]))?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|.",
    re.DOTALL,
)
_GLOB_TOKEN = re.compile(r"\*\*/?|\{[^{}]*\}|.")
_GLOB = re.compile(r"(?:[\w./ *-]|\{[\w.,-]+\})+")

_PLAIN_WORDS = {
    "Unbalanced parenthesis": "a parenthesis has no partner",
    "Unbalanced bracket": 'a "[" is never closed',
    "Invalid atom character": 'a "*", "+" or "?" has nothing to repeat',
    "Quantifier not allowed here": 'a "*", "+" or "?" has nothing to repeat',
    "Invalid group modifier": 'JavaScript has no "(?i)" or "(?P<name>"',
    "Incomplete escape": "it ends in a backslash",
}


def tokens(pattern: str) -> list[str]:
    return _TOKEN.findall(pattern)


def is_quantifier(token: str) -> bool:
    return token[0] in "*+?" or (token[0] == "{" and len(token) > 1)


@lru_cache(maxsize=256)
def compile_error(pattern: str) -> str | None:
    """Return why JavaScript refuses `pattern`, if it does."""
    try:
        regress.Regex(pattern)
    except regress.RegressError as error:
        return _PLAIN_WORDS.get(str(error), str(error).lower())
    return next(_refused_by_node(tokens(pattern)), None) if re.search(r"\(\?|\\[bB]", pattern) else None


def _refused_by_node(parts: list[str]) -> Iterator[str]:
    """Yield the faults that regress accepts, and the JavaScript of Node 20 does not."""
    names = [part for part in parts if re.fullmatch(r"\(\?<\w+>", part)]
    if len(set(names)) < len(names):
        yield "two groups have one name"
    for part, following in zip(parts, [*parts[1:], "."], strict=False):
        if re.fullmatch(r"\(\?[a-z-]+:", part):
            yield f'not every JavaScript engine has "{part}"'
        if part in (r"\b", r"\B") and is_quantifier(following):
            yield f'"{part}" cannot be repeated'


def from_globs(text: str) -> str | None:
    """Return the pattern for the paths that a glob, or a list of them, names. None if `text` is not one."""
    globs = re.split(r"\s*\|\s*|,\s*(?![^{]*\})", text.strip())
    if "*" not in text or not all(_GLOB.fullmatch(glob) for glob in globs):
        return None
    return "|".join(_from_glob(glob.removeprefix("./").removeprefix("/")) for glob in globs)


def _from_glob(glob: str) -> str:
    # As in .gitignore, a glob without a folder matches at any depth.
    anywhere = re.fullmatch(r"(?:\*\*/)?\*([^*/]+)", glob)
    start = "^" if "/" in glob else "(^|/)"
    if anywhere:
        start, glob = "", anywhere[1]
    special = {"**/": "(.*/)?", "**": ".*", "*": "[^/]*", ".": r"\."}
    parts = (
        "(" + part[1:-1].replace(".", r"\.").replace(",", "|") + ")"
        if part[0] == "{"
        else special.get(part, part)
        for part in _GLOB_TOKEN.findall(glob)
    )
    return f"{start}{''.join(parts)}$"


def alternatives(pattern: str) -> list[str]:
    """Return the parts between each `|` that no parenthesis holds."""
    if "|" not in pattern:
        return [pattern]
    parts, depth = [""], 0
    for token in tokens(pattern):
        depth += (token[0] == "(") - (token == ")")
        if token == "|" and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def matches_every_path(pattern: str) -> bool:
    return pattern.strip("^$") in ("", ".*", ".+", "(.*)", "(.+)")

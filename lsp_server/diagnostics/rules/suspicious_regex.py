import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.patterns import alternatives, compile_error, from_globs, is_quantifier, tokens
from lsp_server.diagnostics.problems import Problem, fix
from lsp_server.model import limits
from lsp_server.model.words import one_line, quoted

_LEAVES_WORKSPACE = r"\^(?:(?:~|\\\.\\\.|\\?\$HOME)\\?/|[A-Za-z]:[\\/])(?![?*])"
# The start of a pattern or of a group, and then the top of a disk. A project may well have `src/home/page.ts`.
_ABSOLUTE = r"""(?x)(?:^\^?\(*(?:\?:)?|^\^?\([^()]*\|)
    (?:/(?:Users|Volumes|mnt|opt|private|root|srv|tmp|usr|var|workspaces?)/|/home/[\w.-]+/|~/|\\?\$HOME/|[A-Za-z]:[\\/])"""


class _Doubt(NamedTuple):
    summary: str
    meant: str | None = None


def suspicious_regex(entry: Entry) -> Iterator[Problem]:
    """Report a `fileRegex` that compiles, but cannot do what its author meant."""
    for group, node, pattern in entry.patterns:
        if group.name.string != "edit" or len(pattern) > limits.REGEX_LENGTH or compile_error(pattern):
            continue
        if doubt := _doubt(pattern):
            meant = doubt.meant if doubt.meant and not compile_error(doubt.meant) else None
            edit = entry.document.rewrite(node, meant) if meant else None
            fixes = fix(f"Change to {one_line(meant or '')}", edit)
            yield Problem("suspicious-regex", entry.document.headline(node), doubt.summary, "warning", fixes)
        elif (anchored := _anchored(pattern)) != pattern:
            summary = 'Without "^" this also matches further down a path, and inside a longer name'
            fixes = fix(
                "Match only from the workspace root", entry.document.rewrite(node, anchored), is_safe=False
            )
            yield Problem("unanchored-regex", entry.document.headline(node), summary, "hint", fixes)


@lru_cache(maxsize=256)  # a keystroke seldom changes a pattern
def _doubt(pattern: str) -> _Doubt | None:
    return next(filter(None, (check(pattern) for check in _CHECKS)), None)


def _empty(pattern: str) -> _Doubt | None:
    if not pattern:
        return _Doubt("An empty fileRegex restricts nothing: every file may be edited")
    if "" in (parts := alternatives(pattern)):
        return _Doubt('A "|" with nothing on one side matches every file', "|".join(filter(None, parts)))
    return None


def _wrapped(pattern: str) -> _Doubt | None:
    if found := re.fullmatch(r"/(\^.*|.*\$)/[gimsu]*", pattern):
        return _Doubt("The slashes count as part of the pattern, so it matches no file", found[1])
    if found := re.fullmatch(r"""["'`](.+)["'`]""", pattern):
        return _Doubt("The inner quotes count as part of the pattern, so it matches no file", found[1])
    if pattern != pattern.strip() and pattern.strip():
        return _Doubt("The space or line break at its edge counts as part of the pattern", pattern.strip())
    return None


def _over_escaped(pattern: str) -> _Doubt | None:
    doubled = [after for part, after in pairwise(tokens(pattern)) if part == "\\\\"]
    if "." in doubled or (doubled and set(doubled) <= set("wds/")):
        summary = (
            "Two backslashes match a backslash, which no path here has. Only double quotes need them doubled"
        )
        return _Doubt(summary, pattern.replace("\\\\", "\\"))
    if "\b" in pattern:
        return _Doubt(r'Inside double quotes "\b" is a backspace: write "\\b"', pattern.replace("\b", r"\b"))
    return None


def _glob(pattern: str) -> _Doubt | None:
    # In a glob, `*` follows a slash or a name. In a regular expression it follows a dot or a class.
    if re.search(r"/\*|[\w-]\*\.", pattern) and (meant := from_globs(pattern)):
        return _Doubt('This looks like a glob, but here "*" only repeats the character before it', meant)
    if found := re.search(r"\{(?![\d,]+\})(\w+(?:,\w+)+)\}", pattern):
        meant = pattern.replace(found[0], f"({found[1].replace(',', '|')})")
        return _Doubt("Braces list alternatives in a glob, but not in a regular expression", meant)
    return None


def _rooted(pattern: str) -> _Doubt | None:
    parts = [re.sub(r"^\^(?:\\?\.)?\\?/(?![?*])|^\\?\./(?=\w)", "^", part) for part in alternatives(pattern)]
    if (meant := "|".join(parts)) != pattern:
        return _Doubt('Paths are relative to the workspace root, and never start with "/" or "./"', meant)
    return None


def _outside(pattern: str) -> _Doubt | None:
    for part in alternatives(pattern):
        why = "only files inside the workspace are tested, from its root"
        if re.match(_LEAVES_WORKSPACE, part):
            return _Doubt(f"{quoted(part)} can never match: {why}")
        if re.search(_ABSOLUTE, part.replace("\\/", "/")):
            return _Doubt(f"{quoted(part)} looks like an absolute path, but {why}")
    return None


def _runaway(pattern: str) -> _Doubt | None:
    """Report a repeat of a repeat, which can split a text in exponentially many ways."""
    # For each open group and part: repeats, is optional (None), or is needed.
    groups: list[list[bool | None]] = [[]]
    parts = tokens(pattern) if "(" in pattern else []
    for part, after in pairwise([*parts, "."]):
        if part[0] == "(":
            groups.append([])
        elif not is_quantifier(part):
            inner = groups.pop() if part == ")" and len(groups) > 1 else [False]
            only_repeats = True in inner and False not in inner
            repeats = after[0] in "*+" or after.rstrip("?").endswith(",}")
            if only_repeats and repeats:
                return _Doubt(
                    "A repeat inside a repeat can take very long to test, and then the edit is denied"
                )
            groups[-1].append(True if repeats or only_repeats else None if after[0] == "?" else False)
    return None


@lru_cache(maxsize=256)
def _anchored(pattern: str) -> str:
    return "|".join(
        re.sub(r"^(?=\(*(?:\?:)?(?:\\?\.)?[\w|-]+\)?\\?/)", "^", part) for part in alternatives(pattern)
    )


_CHECKS: tuple[Callable[[str], _Doubt | None], ...] = (
    _empty,
    _wrapped,
    _over_escaped,
    _glob,
    _outside,
    _rooted,
    _runaway,
)

"""Roo Code rewrites look-alike characters before it parses, which rescues some files and breaks others.

A rescued file is read as Roo Code reads it. Prose is kept as written, so emoji and dashes survive.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lsp_server.diagnostics.problems import ROO, Problem, capped, fix
from lsp_server.syntax import parse, writing
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.tree import Fault, List, Map, Node, Pair, Parsed, Scalar, Span

_KINDS = {
    "a no-break space": ("\xa0", " "),
    "an invisible character": ("\u200b\u200c\u200d", ""),
    "a typographic dash": ("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-"),
    "a curly apostrophe": ("\u2018\u2019", "'"),
    "a curly quote": ("\u201c\u201d", '"'),
}
_REPLACEMENTS = {char: plain for chars, plain in _KINDS.values() for char in chars}
_LOOKALIKES = re.compile(f"[{''.join(_REPLACEMENTS)}]+")
_REMOVED = re.compile("[\u200b-\u200d]")
_OUTSIDE_COMMENTS = re.compile(rf"(?<!\S)#[^\r\n]*|({_LOOKALIKES.pattern})")

_NOT_PROSE = frozenset({"slug", "source", "fileRegex"})


class Reading(NamedTuple):
    parsed: Parsed
    problems: list[Problem]
    is_as_in_roo: bool = True  # False if only the text as written parses


def clean(text: str) -> str:
    for char, plain in _REPLACEMENTS.items():
        text = text.replace(char, plain)
    return text


def read(text: str, *, json_fallback: bool) -> Reading:
    """Parse as Roo Code does. With `json_fallback`, it tries again as JSON, without the rewriting."""
    if (cleaned := clean(text)) == text:
        return Reading(parse(text), [])
    as_roo, rescue = parse(cleaned), _Rescue(text)
    if as_roo.fault is None:
        root = as_roo.root and rescue.restored(as_roo.root, prose=False)
        comment = as_roo.comment and as_roo.comment._replace(span=rescue.original(as_roo.comment.span))
        return Reading(as_roo._replace(root=root, comment=comment), capped(rescue.warnings()))
    fault = as_roo.fault._replace(span=rescue.original(as_roo.fault.span))
    if fault.kind == "limit":
        return Reading(as_roo._replace(fault=fault), [])
    as_written = parse(text)
    if as_written.fault is not None:
        # Whichever reading got further has met a real mistake, rather than a look-alike.
        real = as_written.fault.span.start >= fault.span.start
        return Reading(as_written if real else as_roo._replace(fault=fault), [])
    if as_written.root is None or (json_fallback and as_written.is_strict_json):
        return Reading(as_written, [], is_as_in_roo=False)
    breakers = capped(_breakers(text, as_written.root))
    return Reading(as_written, breakers or [_nearest_breaker(text, fault)], is_as_in_roo=False)


class _Rescue:
    """Carries the tree of the cleaned text back onto the original text."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.gaps = [found.start() - count for count, found in enumerate(_REMOVED.finditer(text))]
        self.scalars: dict[Span, bool] = {}  # those with look-alikes, and whether each was kept as written

    def original(self, span: Span) -> Span:
        start = span.start + bisect_left(self.gaps, span.start)
        return Span(start, span.end + bisect_right(self.gaps, span.end))

    def restored(self, node: Node, *, prose: bool) -> Node:
        start, end = span = self.original(node.span)
        if isinstance(node, Map):
            pairs = [
                Pair(
                    self.restored(pair.key, prose=False),
                    self.restored(pair.value, prose=pair.name not in _NOT_PROSE),
                )
                for pair in node.pairs
            ]
            return Map(start, end, pairs, node.layout)
        if isinstance(node, List):
            return List(start, end, [self.restored(item, prose=False) for item in node.items], node.layout)
        if isinstance(node, Scalar) and _LOOKALIKES.search(self.text, start, end):
            written = _value_of(span.of(self.text)) if prose else None
            same = written is not None and clean(written) == node.value
            self.scalars[span] = same or (prose and node.style in ("|", ">"))
            return Scalar(start, end, written if same else node.value, node.style)
        return replace(node, start=start, end=end)

    def warnings(self) -> Iterator[Problem]:
        at = 0
        for span, kept in [*sorted(self.scalars.items()), (Span(len(self.text), len(self.text)), True)]:
            for found in _OUTSIDE_COMMENTS.finditer(self.text, at, span.start):
                if found[1]:
                    yield self._warning(Span(*found.span()))
            if not kept:
                yield self._warning(span)
            at = span.end

    def _warning(self, span: Span) -> Problem:
        source = span.of(self.text)
        return Problem(
            "lookalike-character",
            span,
            f"This contains {_kind(source)}. Roo Code replaces it before reading, but other YAML tools do not",
            "warning",
            fix("Use plain characters", Edit(span, clean(source))),
        )


def _value_of(source: str) -> str | None:
    root = parse(source).root
    return root.string if root else None


def _kind(text: str) -> str:
    return next(kind for kind, (chars, _) in reversed(_KINDS.items()) if any(char in text for char in chars))


def _breakers(text: str, root: Node) -> Iterator[Problem]:
    """Yield the values that are fine as written, and not once they are rewritten."""
    for node in root.walk():
        source, value = node.span.of(text), node.string
        if value is None or source[:1] in "|>" or not _LOOKALIKES.search(source):
            continue
        if _value_of(clean(source)) is not None:
            continue
        meant_as_quotes = re.fullmatch("[\u201c\u201d]([^\u201c\u201d]*)[\u201c\u201d]", source)
        if meant_as_quotes:
            fixes = fix("Use plain quotes", Edit(node.span, writing.scalar(meant_as_quotes[1], "'")))
        else:
            fixes = fix("Write it with escapes", Edit(node.span, writing.double_quoted(value)))
        yield _breaker(node.span, source)._replace(fixes=fixes)


def _nearest_breaker(text: str, fault: Fault) -> Problem:
    found = min(_LOOKALIKES.finditer(text), key=lambda each: abs(each.start() - fault.span.start))
    return _breaker(Span(*found.span()), found[0])


def _breaker(span: Span, source: str) -> Problem:
    summary = f"This contains {_kind(source)}, which Roo Code turns into a plain one that breaks the syntax"
    return Problem("lookalike-character", span, summary, refused_by=ROO, tolerated=True)

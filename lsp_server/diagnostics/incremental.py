"""After an edit, checking only the modes that it touched."""

from bisect import bisect_left, bisect_right
from typing import Protocol

from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.report import Checked, Findings, Parts
from lsp_server.diagnostics.silencing import without_silenced
from lsp_server.model import limits
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.lines import line_break
from lsp_server.syntax.tree import MAX_NODES, Span


class Sliceable(Protocol):
    def __len__(self) -> int: ...
    def __getitem__(self, where: slice, /) -> str: ...


def rechecked(
    before: Findings, text: Sliceable, kept: tuple[int, int], *, is_project: bool
) -> Findings | None:
    """Return what a whole check of `text` would find, or None in any doubt.

    `kept` is how many characters `text` shares with the earlier text at its start, and then at its end.
    """
    if (parts := before.parts) is None:
        return None
    bounds, growth = parts.bounds, len(text) - parts.length
    edited = Span(kept[0], parts.length - kept[1])
    if edited.start == edited.end and not growth:
        return before
    if edited.start < bounds[0] or edited.end > bounds[-1]:
        return None
    # An edit at a bound may belong to the mode on either side.
    first = max(bisect_left(bounds, edited.start) - 1, 0)
    following = bisect_right(bounds, edited.end, hi=len(before.entries))
    start, end = bounds[first], bounds[following]

    alone = _alone(parts, text, Span(start, end + growth), is_project=is_project)
    if alone is None or alone.parts is None:
        return None
    earlier, later = before.entries[:first], before.entries[following:]
    new_slugs = _slugs(alone.entries) - _slugs(before.entries[first:following])
    if new_slugs and new_slugs & _slugs(earlier + later):
        return None
    nodes, size = parts.nodes + alone.parts.nodes, parts.size + 4 * (len(text) - sum(kept))
    if nodes > MAX_NODES or size > limits.FILE_BYTES or len(earlier + alone.entries + later) > limits.MODES:
        return None

    shift = start - alone.parts.bounds[0]
    entries = [
        *earlier,
        *(_moved_entry(each, shift) for each in alone.entries),
        *(_moved_entry(each, growth) for each in later),
    ]
    # A problem at the very end of the text belongs to the last mode.
    problems_after = [each for each in parts.problems if each.span.start >= end] if end < parts.length else []
    problems = [
        *(each for each in parts.problems if each.span.start < start),
        *(_moved(each, shift) for each in alone.parts.problems),
        *(_moved(each, growth) for each in problems_after),
    ]
    if len(problems) > limits.PROBLEMS:
        return None
    spliced = parts._replace(
        bounds=[
            *bounds[:first],
            *(each + shift for each in alone.parts.bounds),
            *(each + growth for each in bounds[following + 1 :]),
        ],
        length=len(text),
        nodes=nodes,
        size=size,
        has_silencers=parts.has_silencers or alone.parts.has_silencers,
        problems=problems,
    )
    shown = without_silenced(text[:], problems) if spliced.has_silencers else problems
    default = before.default_mode
    if default and default.span.start >= end:
        default = default._replace(span=_shifted(default.span, growth))
    return Findings(shown, entries, None, before.key, spliced, before.deny, default, before.readers)


def _alone(parts: Parts, text: Sliceable, span: Span, *, is_project: bool) -> Findings | None:
    """Return the findings on a file of only the modes in `span`, if they would mean the same in the whole."""
    source, rest = text[span.start : span.end], len(text) - span.end
    if parts.indent is None:
        opening, closing = '{"customModes":[', "]}"
        if rest > parts.length - parts.bounds[-1]:  # more modes follow
            modes, comma, gap = source.rpartition(",")
            if not comma or gap.strip(" \t\r\n"):
                return None
            source = f"{modes} {gap}"
    elif rest and not source.endswith("\n"):
        return None
    else:
        opening, closing = f"customModes:{line_break(text[: parts.bounds[0]])}", ""
    found = checker().check(opening + source + closing, is_project=is_project)
    if found.parts is None or found.parts.indent != parts.indent:
        return None
    if rest and parts.indent is not None and found.entries[-1].span.end >= found.parts.length:
        return None  # a value that is left out stands wherever the next token does
    fills_it = (found.parts.bounds[0], found.parts.bounds[-1]) == (len(opening), len(opening + source))
    return found if fills_it else None


def _slugs(entries: list[Checked]) -> set[str]:
    return {entry.slug for entry in entries if entry.slug}


def _shifted(span: Span, by: int) -> Span:
    return Span(span[0] + by, span[1] + by)


def _moved(problem: Problem, by: int) -> Problem:
    fixes = tuple(
        fix._replace(edits=tuple(Edit(_shifted(span, by), text) for span, text in fix.edits))
        for fix in problem.fixes
    )
    return problem._replace(
        span=_shifted(problem.span, by),
        related=problem.related and _shifted(problem.related, by),
        fixes=fixes,
    )


def _moved_entry(entry: Checked, by: int) -> Checked:
    slug, mode, error, span, slug_span, examples, extension, parent_span = entry
    if examples:
        examples = tuple(each._replace(span=_shifted(each.span, by)) for each in examples)
    if extension:
        parent_span = _shifted(parent_span, by)
    spans = _shifted(span, by), _shifted(slug_span, by)
    return Checked(slug, mode, error and _moved(error, by), *spans, examples, extension, parent_span)

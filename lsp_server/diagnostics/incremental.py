"""After an edit inside one mode, checking only that mode. In any doubt the whole file is checked."""

from bisect import bisect_right

from lsp_server.diagnostics.check import Checked, Checker, Report
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.silencing import without_silenced
from lsp_server.model import limits
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.lines import line_break
from lsp_server.syntax.tree import MAX_NODES, Span


def rechecked(
    checker: Checker, before: Report, text: str, kept: tuple[int, int], *, is_project: bool
) -> Report:
    """Equal to `checker.check(text)`. Both texts start, and end, with the `kept` numbers of characters."""
    return _with_one_mode_changed(checker, before, text, kept, is_project) or checker.check(
        text, is_project=is_project
    )


def _with_one_mode_changed(
    checker: Checker, before: Report, text: str, kept: tuple[int, int], is_project: bool
) -> Report | None:
    if (parts := before.parts) is None:
        return None
    head, tail = kept
    at = bisect_right(parts.spans, head, key=lambda span: span.start) - 1
    if at < 0 or len(before.text) - tail > parts.spans[at].end:
        return None
    (start, end), growth = parts.spans[at], len(text) - len(before.text)
    source, is_json = text[start : end + growth], parts.indent is None
    if not (is_json or source.endswith("\n") or end == len(before.text)):
        return None

    opening, closing = ('{"customModes":[', "]}") if is_json else (f"customModes:{line_break(text)}", "")
    alone = checker.check(opening + source + closing, is_project=is_project)
    fills_it = alone.parts and alone.parts.spans == [(len(opening), len(opening) + len(source))]
    if not (alone.parts and fills_it and alone.parts.indent == parts.indent):
        return None
    added = len(text) - head - tail
    parts = parts._replace(
        nodes=parts.nodes + alone.parts.nodes,
        size=parts.size + 4 * added,
        has_silencers=parts.has_silencers or alone.parts.has_silencers,
    )
    slug = alone.entries[0].slug
    is_taken = (
        slug and slug != before.entries[at].slug and any(entry.slug == slug for entry in before.entries)
    )
    if is_taken or parts.nodes > MAX_NODES or parts.size > limits.FILE_BYTES:
        return None

    shift = start - len(opening)
    problems = [
        *(each for each in parts.problems if each.span.start < start),
        *(_moved(each, shift) for each in alone.parts.problems),
        *(_moved(each, growth) for each in parts.problems if each.span.start >= end < len(before.text)),
    ]
    later = (_moved_entry(entry, growth) for entry in before.entries[at + 1 :])
    entries = [*before.entries[:at], _moved_entry(alone.entries[0], shift), *later]
    spans = [
        *parts.spans[:at],
        Span(start, end + growth),
        *(_shifted(span, growth) for span in parts.spans[at + 1 :]),
    ]
    return Report(
        text,
        without_silenced(text, problems) if parts.has_silencers else problems,
        entries,
        None,
        parts._replace(spans=spans, problems=problems),
    )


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
    slug, mode, error, span, slug_span = entry
    return Checked(slug, mode, error and _moved(error, by), _shifted(span, by), _shifted(slug_span, by))

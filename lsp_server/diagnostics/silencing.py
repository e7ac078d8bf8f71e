"""Comments that silence a warning or a hint. Nothing silences an error."""

import re
from collections.abc import Collection, Iterable

from lsp_server.diagnostics.problems import Problem
from lsp_server.syntax.lines import line_span, next_line
from lsp_server.syntax.tree import Span

MARK = "agent-modes:"

_COMMENT = re.compile(rf"# *{MARK} *ignore(-file)?\b[ \[]*([a-z, -]*)")


def without_silenced(text: str, problems: Iterable[Problem], ignored: Collection[str] = ()) -> list[Problem]:
    problems = list(problems)
    comments = [_reach(text, found) for found in _COMMENT.finditer(text)] if problems else []

    def is_silenced(problem: Problem) -> bool:
        return problem.code in ignored or any(
            span.touches(problem.span.start) and (not codes or problem.code in codes)
            for span, codes in comments
        )

    return [problem for problem in problems if problem.severity == "error" or not is_silenced(problem)]


def _reach(text: str, comment: re.Match[str]) -> tuple[Span, list[str]]:
    """A comment covers its own line or, if it stands alone, the next."""
    span = line_span(text, comment.start())
    if comment[1]:
        span = Span(0, len(text))
    elif not text[span.start : comment.start()].strip():
        span = line_span(text, next_line(text, span.end))
    return span, comment[2].replace(",", " ").split()

"""Applying all safe fixes."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lsp_server.diagnostics.inheritance import resolved
from lsp_server.diagnostics.problems import DiagnosticCode, Problem
from lsp_server.diagnostics.report import Checked, Report
from lsp_server.model.grants import abilities, gained
from lsp_server.syntax.edits import apply
from lsp_server.syntax.lines import Lines

# Two fixes can each be right and still clash, as when both slugs would become `a-b`.
_NEVER_ADDED: tuple[DiagnosticCode, ...] = (
    "syntax",
    "duplicate-slug",
    "duplicate-group",
    "ignored-restriction",
)
_MAX_ROUNDS = 200


class Applied(NamedTuple):
    """A fix that was made."""

    code: DiagnosticCode
    line: int  # counted from 1
    title: str
    grants: list[str]  # what an agent may do because of it, and could not before


class Fixed(NamedTuple):
    text: str
    fixes: list[Applied]


def fix_all(text: str, check: Callable[[str], Report]) -> Fixed:
    """Fix until nothing is left to do, since one fix can uncover the next."""
    report, seen, applied = check(text), {text}, list[Applied]()
    for _ in range(_MAX_ROUNDS):
        for problems in _attempts(report):
            edits = [edit for problem in problems for edit in problem.fixes[0].edits]
            result = check(apply(report.text, edits))
            if result.text not in seen and _is_no_worse(report, result):
                break
        else:
            break
        applied += _described(problems, report, result)
        report = result
        seen.add(report.text)
    return Fixed(report.text, applied)


def _attempts(report: Report) -> Iterator[list[Problem]]:
    """Yield the problems to fix together: first one in each mode, since those cannot overlap, and then each alone."""
    fixable = [problem for problem in report.problems if problem.fixes and problem.fixes[0].is_safe]
    if not fixable:
        return
    starts = sorted(entry.span.start for entry in report.entries)
    first_in_mode: dict[int, Problem] = {}
    for problem in fixable:
        first_in_mode.setdefault(bisect_right(starts, problem.fixes[0].edits[0].span.start), problem)
    yield list(first_in_mode.values())
    for problem in fixable:
        yield [problem]


def _described(problems: Sequence[Problem], before: Report, after: Report) -> Iterator[Applied]:
    before, after = resolved(before), resolved(after)
    lines, starts = Lines(before.text), [entry.span.start for entry in before.entries]
    for problem in problems:
        at = bisect_right(starts, problem.span.start) - 1
        if before.failure or len(before.entries) != len(after.entries):
            grants = [grant for entry in after.entries for grant in _gains(None, entry)]
        else:
            grants = _gains(before.entries[at], after.entries[at]) if at >= 0 else []
        yield Applied(problem.code, lines.number(problem.span.start) + 1, problem.fixes[0].title, grants)


def _gains(before: Checked | None, after: Checked) -> list[str]:
    """Return what a fix grants. If the mode did not load before, that is all that it grants now."""
    if after.mode is None:
        own = after.extension and after.extension.own  # its parent may be a global mode
        return [f"{own.slug}: {gain}" for gain in abilities([own])] if own else []
    gains = gained([before.mode], [after.mode]) if before and before.mode else abilities([after.mode])
    return [f"{after.mode.slug}: {gain}" for gain in gains]


def _is_no_worse(before: Report, after: Report) -> bool:
    added = Counter(each.code for each in after.problems) - Counter(each.code for each in before.problems)
    return before.failure is not None or not any(added[code] for code in _NEVER_ADDED)

"""Reporting a hint or an unknown key once, however often a file repeats it."""

from collections.abc import Iterable

from lsp_server.diagnostics.problems import Fix, Problem


def folded(problems: Iterable[Problem]) -> list[Problem]:
    """Keep the first of each such problem, with the others as its `repeats`."""
    groups: dict[object, list[Problem]] = {}
    for at, problem in enumerate(problems):
        is_foldable = problem.severity == "hint" or problem.code == "unknown-key"
        groups.setdefault((problem.code, problem.summary) if is_foldable else at, []).append(problem)
    return [first._replace(repeats=tuple(rest)) for first, *rest in groups.values()]


def fix_for_all(problem: Problem) -> Fix | None:
    """Return one fix for a problem and its repeats, if more than one of them has a fix."""
    fixes = [each.fixes[0] for each in (problem, *problem.repeats) if each.fixes]
    fixes = [each for each in fixes if each.title == fixes[0].title]
    if len(fixes) < 2:
        return None
    edits = dict.fromkeys(edit for each in fixes for edit in each.edits)
    title = f"{fixes[0].title}, in {len(fixes):,} places"
    return Fix(title, tuple(edits), is_safe=all(each.is_safe for each in fixes))

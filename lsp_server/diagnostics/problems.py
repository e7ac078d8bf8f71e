"""What is wrong with a file, and how to fix it."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Literal, NamedTuple, get_args

from lsp_server.model import limits
from lsp_server.model.words import counted
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.tree import Span

Severity = Literal["error", "warning", "information", "hint"]
DiagnosticCode = Literal[
    "syntax",
    "missing-wrapper",
    "missing-key",
    "empty-value",
    "wrong-type",
    "invalid-value",
    "invalid-slug",
    "duplicate-slug",
    "invalid-parent",
    "unknown-group",
    "duplicate-group",
    "malformed-group",
    "invalid-regex",
    "misspelt-restriction",
    "lookalike-character",
    "encoding",
    "too-large",
    "unknown-setting",
    "suspicious-regex",
    "ignored-restriction",
    "unknown-key",
    "unknown-tool",
    "duplicate-key",
    "truncated-text",
    "orphan-rules",
    "unanchored-regex",
    "shell-bypass",
    "deprecated-group",
    "overrides-builtin",
    "needs-trust",
    "failed-example",
    "unknown-mode",
    "shadowed-file",
    "mode-breach",
    "protected-file",
]


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    is_safe: bool = True  # nothing else can have been meant, so it needs no review


class Problem(NamedTuple):
    code: DiagnosticCode
    span: Span
    summary: str
    severity: Severity = "error"
    fixes: tuple[Fix, ...] = ()
    related: Span | None = None  # the earlier text that this one repeats
    refused_by: str | None = None  # the other host that drops the whole file because of it
    tolerated: bool = False  # an error only for that host: the mode still loads here
    repeats: tuple["Problem", ...] = ()  # later ones that say the same, and are reported with this one

    @property
    def message(self) -> str:
        stop = "" if self.summary.endswith("?") else "."
        if self.refused_by:
            return f"{self.summary}{stop} {self.refused_by} will load no mode from this file."
        if self.repeats:
            return f"{self.summary}{stop} The same holds in {counted(len(self.repeats), 'more place')}."
        return self.summary

    @property
    def invalidates(self) -> bool:
        return self.severity == "error" and not self.tolerated


ROO = "Roo Code"


def fix(title: str, *edits: Edit | None, is_safe: bool = True) -> tuple[Fix, ...]:
    """Return a fix, or none if one of its edits could not be made."""
    made = tuple(edit for edit in edits if edit is not None)
    return (Fix(title, made, is_safe),) if made and len(made) == len(edits) else ()


def capped(problems: Iterable[Problem]) -> list[Problem]:
    """Stop at one more than the limit, so that the caller can tell."""
    return list(islice(problems, limits.PROBLEMS + 1))


def most_severe(problems: Sequence[Problem]) -> list[Problem]:
    """Return as many problems as are worth showing, the most severe first if some must go."""
    if len(problems) <= limits.PROBLEMS_SHOWN:
        return list(problems)
    by_severity = sorted(problems, key=lambda problem: get_args(Severity).index(problem.severity))
    return sorted(by_severity[: limits.PROBLEMS_SHOWN], key=lambda problem: problem.span)

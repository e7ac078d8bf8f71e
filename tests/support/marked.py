"""Fixtures that mark each diagnostic's range under the text."""

import re
from textwrap import dedent, indent

from lsp_server.diagnostics.check import checker
from lsp_server.syntax.edits import apply
from lsp_server.syntax.lines import Lines, column

_MARK = re.compile(r"(?P<lead>\s*#\s*)(?P<carets>\^+) (?P<code>[\w-]+)(?:: (?P<words>.*))?$")
_REQUIRED = {"slug": "a", "name": "A", "roleDefinition": "Does things.", "groups": "[read]"}


def in_mode(keys):
    """A whole file around some of a mode's keys. The required ones that are left out are added."""
    keys = dedent(keys).strip("\n")
    added = "".join(
        f"{key}: {value}\n" for key, value in _REQUIRED.items() if not re.search(f"(?m)^{key}:", keys)
    )
    return "customModes:\n  - " + indent(f"{added}{keys}\n", "    ")[4:]


def check(text):
    """Asserts that the marked diagnostics are exactly those found. Returns the report."""
    text = dedent(text).lstrip("\n") if "customModes" in text else in_mode(text)
    lines, expected = [], []
    for line in text.split("\n"):
        if mark := _MARK.match(line):
            place = (len(lines) - 1, len(mark["lead"]), len(mark["carets"]))
            expected.append((mark["code"], place, mark["words"] or ""))
        else:
            lines.append(line)
    report = checker().check("\n".join(lines))
    numbers = Lines(report.text)
    found = [
        (
            each.code,
            (
                numbers.number(each.span.start),
                column(report.text, each.span.start),
                len(each.span.of(report.text)),
            ),
        )
        for each in report.problems
    ]
    assert found == [(code, place) for code, place, _ in expected], [each.message for each in report.problems]
    for problem, (_, _, words) in zip(report.problems, expected, strict=True):
        assert words in problem.message
    return report


def fixed(report):
    """The text after the first fix of the first problem."""
    return apply(report.text, report.problems[0].fixes[0].edits)

"""The formats of `check` and `verify`."""

import os
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from lsp_server import __version__
from lsp_server.cli.output import print_json, styled, width
from lsp_server.diagnostics.fixing import Applied
from lsp_server.diagnostics.problems import Problem, most_severe
from lsp_server.diagnostics.report import Report
from lsp_server.model import limits
from lsp_server.model.words import counted, one_line, series, without_controls
from lsp_server.syntax.lines import Lines, line_span

_COLOURS = {"error": "red", "warning": "yellow", "information": "cyan", "hint": "cyan"}
_CONTEXT = 50  # characters of a long line to show on each side
_UNDERLINED = 60
_LINES_NAMED = 10


class LineAndColumn(NamedTuple):
    """Counted from 1, in characters."""

    line: int
    column: int


class CheckedFile(NamedTuple):
    path: str
    text: str
    problems: list[Problem]
    report: Report | None = None  # None for a settings file
    fixes: Sequence[Applied] = ()

    def located(self) -> Iterator["Located"]:
        lines = Lines(self.text)

        def place(offset: int) -> LineAndColumn:
            return LineAndColumn(lines.number(offset) + 1, lines.column(offset) + 1)

        for problem in most_severe(self.problems):
            repeats = [place(each.span.start) for each in problem.repeats[: limits.REPEATS_SHOWN]]
            yield Located(problem, place(problem.span.start), place(problem.span.end), repeats)


class Located(NamedTuple):
    problem: Problem
    start: LineAndColumn
    end: LineAndColumn
    repeats: list[LineAndColumn]


def show(files: Sequence[CheckedFile], arguments: Namespace, last_line: str) -> None:
    """Print a report in the format that was asked for. Only text has a last line."""
    format = "json" if arguments.json else arguments.format
    _FORMATS[format](files)
    if format == "text":
        print(last_line)


def tally(files: Sequence[CheckedFile]) -> str:
    found = Counter(problem.severity for file in files for problem in file.problems)
    modes = sum(len(file.report.modes) for file in files if file.report)
    counts = [counted(number, severity) for severity, number in found.items()]
    return f"{counted(modes, 'mode')} in {counted(len(files), 'file')}: {series(counts or ['no problems'])}."


def _text(files: Sequence[CheckedFile]) -> None:
    for file in files:
        for problem, start, _, repeats in file.located():
            place = styled(f"{one_line(file.path, 500)}:{start.line}:{start.column}:", "bold")
            label = styled(f"{problem.severity}:", _COLOURS[problem.severity])
            print(f"{place} {label} {problem.message} {styled(f'[{problem.code}]', 'dim')}")
            if file.text:
                print(_excerpt(file.text, problem, start.line))
            if repeats:
                print(f"{'':>5} = also on line {_some_lines(repeats)}")
            print()
        if len(file.problems) > limits.PROBLEMS_SHOWN:
            print(f"Only {limits.PROBLEMS_SHOWN:,} of the problems in {one_line(file.path, 500)} are shown.")


def _some_lines(places: Sequence[LineAndColumn]) -> str:
    numbers = list(dict.fromkeys(str(place.line) for place in places))
    if len(numbers) > _LINES_NAMED:
        numbers[_LINES_NAMED:] = ["others"]
    return series(numbers)


def _excerpt(text: str, problem: Problem, number: int) -> str:
    start, line = problem.span.start, line_span(text, problem.span.start)
    end = max(start, min(problem.span.end, line.end, start + _UNDERLINED))
    left, right = max(line.start, start - _CONTEXT), min(line.end, end + _CONTEXT)
    before, marked, after = _shown(text[left:start]), _shown(text[start:end]), _shown(text[end:right])
    if left > line.start:
        before = f"…{before}"
    if right < line.end:
        after = f"{after}…"
    carets = styled("^" * max(width(marked), 1), _COLOURS[problem.severity])
    return f"{number:>5} | {before}{marked}{after}\n{'':>5} | {' ' * width(before)}{carets}"


def _shown(source: str) -> str:
    return without_controls(source.lstrip("\ufeff")).replace("\t", "→")


def _json(files: Sequence[CheckedFile]) -> None:
    print_json({"files": [_file_as_json(file) for file in files]})


def _file_as_json(file: CheckedFile) -> dict[str, object]:
    modes = file.report.modes if file.report else []
    result: dict[str, object] = {
        "path": file.path,
        "hostLoads": file.report.host_loads if file.report else None,
        "modes": [
            {"slug": mode.slug, "groups": [group.definition() for group in mode.groups]} for mode in modes
        ],
        "diagnostics": [_problem_as_json(each) for each in file.located()],
    }
    if len(file.problems) > limits.PROBLEMS_SHOWN:
        result["omitted"] = len(file.problems) - limits.PROBLEMS_SHOWN
    if file.fixes:
        result["fixes"] = [fix._asdict() for fix in file.fixes]
    return result


def _problem_as_json(located: Located) -> dict[str, object]:
    problem, start, _, repeats = located
    result: dict[str, object] = {
        "code": problem.code,
        "severity": problem.severity,
        "message": problem.message,
    }
    result |= start._asdict()
    if repeats:
        result["related"] = [place._asdict() for place in repeats]
    return result


def _github(files: Sequence[CheckedFile]) -> None:
    """Print workflow commands, which GitHub Actions shows beside the code."""
    for file in files:
        for problem, start, end, _ in file.located():
            level = problem.severity if problem.severity in ("error", "warning") else "notice"
            place = f"line={start.line},col={start.column},endLine={end.line},endColumn={end.column}"
            name = without_controls(_percent_encoded(file.path, "%\r\n:,"))
            message = _percent_encoded(problem.message, "%")
            print(f"::{level} file={name},{place},title={problem.code}::{message}")


def _percent_encoded(text: str, special: str) -> str:
    return "".join(f"%{ord(char):02X}" if char in special else char for char in text)


def _sarif(files: Sequence[CheckedFile]) -> None:
    results = [
        {
            "ruleId": problem.code,
            "level": problem.severity if problem.severity in ("error", "warning") else "note",
            # In SARIF's messages, brackets make links, and single braces hold arguments.
            "message": {"text": problem.message.replace("](", "] (").replace("{", "{{").replace("}", "}}")},
            "locations": [{"physicalLocation": _sarif_place(file.path, start, end)}],
            "relatedLocations": [{"physicalLocation": _sarif_place(file.path, at, at)} for at in repeats],
        }
        for file in files
        for problem, start, end, repeats in file.located()
    ]
    codes = sorted({problem.code for file in files for problem in file.problems})
    driver = {"name": "agent-modes", "version": __version__, "rules": [{"id": code} for code in codes]}
    run = {"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results}
    print_json(
        {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    )


def _sarif_place(path: str, start: LineAndColumn, end: LineAndColumn) -> dict[str, object]:
    uri = Path(path).as_uri() if Path(path).is_absolute() else quote(os.fsencode(Path(path).as_posix()))
    region = {
        "startLine": start.line,
        "startColumn": start.column,
        "endLine": end.line,
        "endColumn": end.column,
    }
    return {"artifactLocation": {"uri": uri}, "region": region}


_FORMATS: dict[str, Callable[[Sequence[CheckedFile]], None]] = {
    "text": _text,
    "json": _json,
    "github": _github,
    "sarif": _sarif,
}

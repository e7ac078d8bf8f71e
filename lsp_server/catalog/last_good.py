"""Loading a changed file. Where it has a mistake, its last good values stay, so that no mistake widens access."""

import re
from functools import partial
from typing import Any

from lsp_server.catalog.retention import TO_ACCEPT
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.inheritance import broken, resolved
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.report import Report, is_blank
from lsp_server.diagnostics.settings import check_settings
from lsp_server.diagnostics.wildcards import regex_of
from lsp_server.model import limits, settings
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.decoding import BOM, decode
from lsp_server.model.deny import UNREADABLE, Deny
from lsp_server.model.modes import UNKNOWN_MODE, Mode, Scope
from lsp_server.model.words import counted, one_line
from lsp_server.store import files
from lsp_server.store.database import Database
from lsp_server.store.files import FileReading, StoredMode
from lsp_server.syntax.lines import Lines

_FALLS_BACK = "A new session can only read, unless you pick its mode."
_ONE_WORD_VALUE = re.compile(r"""[:=][ \t"']*([a-zA-Z-]+)[ \t"']*(?:[,}#\r]|$)""", re.MULTILINE)
_DENY_KEY = re.compile(r"""^\ufeff*(deny|ask)\s*:|["'](deny|ask)["']\s*:""", re.MULTILINE)
_COMMENT_OR_WORD = re.compile(r"#.*|\w+")

_latest_reports: dict[Scope, Report] = {}  # for `take_report`


def take_report(scope: Scope, text: str) -> Report | None:
    """Return the check of the file that was loaded last, if it had this text. An editor opens it next."""
    report = _latest_reports.pop(scope, None)
    return report if report and report.text == text else None


def load_modes(
    database: Database,
    reading: FileReading,
    content: bytes | OSError,
    scope: Scope,
    previous: FileReading | None,
    global_file: FileReading | None,
) -> tuple[FileReading, list[StoredMode]]:
    """Check a modes file. An entry with an error takes its last good definition from `previous`.

    A mode that extends another is stored whole, so all that holds for a mode holds for the result.
    """
    last_good = _last_good(database, reading, previous)
    default = previous.default_mode if previous else None
    readers: list[str] = []  # a grant, so it has no last good value
    made_over = None
    if isinstance(content, OSError):
        problem: str | None = _unreadable(reading.path, content)
        entries: dict[str, StoredMode] = {}
        hidden_by = problem
        deny = previous.deny if previous else Deny()
    else:
        report = checker().check_bytes(content, is_project=scope == "project")
        # An editor's text has no encoding, and the report on a file that is too large has no text.
        if report.text and not any(each.code == "encoding" for each in report.problems):
            _latest_reports[scope] = report
        if any(entry.extension for entry in report.entries):
            made_over = files.version_of(global_file)
            report = resolved(report, partial(parent_beneath, database, global_file))
        problem = _summary(reading.path, report)
        entries, hidden_by = _entries(reading.path, report, last_good)
        deny = _deny_in_force(report, previous)
        default, readers = _default_in_force(report, default), list(report.readers)
        reading = reading._replace(is_blank=is_blank(report.text))
        if reading.is_blank and (deny != Deny() or default):
            problem = _still_in_force(reading.path)
    values = {
        **deny.as_keys(),
        "default_mode": default,
        "read_only_commands": readers,
        "made_over": made_over,
    }
    reading = reading._replace(settings=values, problem=problem)
    was_doubtful = previous is not None and previous.certainty == "doubtful"
    if content == b"" and (was_doubtful or last_good.keys() & BUILTINS.keys()):
        problem = f"{one_line(reading.path, 500)} is empty; a save may be in progress. {_FALLS_BACK}"
        return reading._replace(
            certainty="doubtful", problem=f"{problem} To lift that, run `agent-modes accept`."
        ), []
    if hidden_by is None:
        return reading, list(entries.values())

    for slug, mode in last_good.items():
        entries.setdefault(slug, StoredMode(slug, mode, hidden_by))
    is_unknown = previous is None or was_doubtful
    if is_unknown and not (isinstance(content, bytes) and _holds_no_mode(content)):
        reading = reading._replace(certainty="doubtful", problem=f"{problem} {_FALLS_BACK}")
    return reading, list(entries.values())


def parent_beneath(database: Database, global_file: FileReading | None, slug: str) -> Mode | None:
    """Return the global or built-in mode that an entry extends. One that has an error, or may have, is stale."""
    entry = global_file and files.entry(database, global_file, slug)
    if (entry and entry.problem) or (global_file and global_file.certainty == "doubtful" and not entry):
        return broken(slug)
    return entry.mode if entry else BUILTINS.get(slug)


def load_ignore_file(
    reading: FileReading, content: bytes | OSError, previous: FileReading | None
) -> FileReading:
    if isinstance(content, OSError):
        problem = _unreadable(reading.path, content)
    elif is_blank(decode(content).text):
        kept = previous.deny if previous else Deny()
        reading = _with_deny(reading, kept)._replace(is_blank=True)
        return reading if kept == Deny() else reading._replace(problem=_still_in_force(reading.path))
    elif deny := ignored_by(content):
        return _with_deny(reading, deny)
    else:
        problem = f"{one_line(reading.path, 500)} must be text, with at most {limits.PATTERNS:,} patterns."
    return _with_deny(reading, previous.deny if previous else UNREADABLE)._replace(problem=problem)


def ignored_by(content: bytes) -> Deny | None:
    """Return what an ignore file denies, or None if it is not text or is over a limit."""
    decoded = decode(content)
    lines = (line.strip() for line in decoded.text.lstrip(BOM).splitlines())
    patterns = tuple(line for line in lines if line and not line.startswith("#"))
    if decoded.is_binary or len(patterns) > limits.PATTERNS or len(content) > limits.FILE_BYTES:
        return None
    return Deny(read=patterns)


def with_regexes(reading: FileReading, entries: list[StoredMode]) -> FileReading:
    denies = [reading.deny, *(entry.mode.deny for entry in entries if entry.mode)]
    patterns = {
        pattern for deny in denies for lists in (deny, deny.asked) for pattern in (*lists.read, *lists.edit)
    }
    return reading._replace(regexes={pattern: regex_of(pattern) for pattern in sorted(patterns)})


def _deny_in_force(report: Report, previous: FileReading | None) -> Deny:
    """Return the file's lists for every mode. Where they cannot be read, the last good ones stay."""
    if is_blank(report.text):
        return previous.deny if previous else Deny()
    if report.deny is not None:
        return report.deny
    if (
        previous
        and previous.settings is not None
        and (previous.certainty == "sure" or previous.deny != Deny())
    ):
        return previous.deny
    return UNREADABLE if report.failure is None or _DENY_KEY.search(report.text) else Deny()


def _default_in_force(report: Report, last_good: str | None) -> str | None:
    if report.failure or is_blank(report.text):
        return last_good
    if report.default_mode is None:
        return None
    return report.default_mode.slug or last_good or UNKNOWN_MODE


def _with_deny(reading: FileReading, deny: Deny) -> FileReading:
    return reading._replace(settings=deny.as_keys())


def _last_good(
    database: Database, reading: FileReading, previous: FileReading | None
) -> dict[str, Mode | None]:
    """Each slug that the file had. What another checker made of this very text does not count as good."""
    if previous is None:
        return {}
    is_same_text = previous.digest == reading.digest and previous.checker != reading.checker
    return {
        entry.slug: None if is_same_text and entry.problem is None else entry.mode
        for entry in files.entries(database, previous)
    }


def _entries(
    path: str, report: Report, last_good: dict[str, Mode | None]
) -> tuple[dict[str, StoredMode], str | None]:
    """The entries by slug, and the first mistake that could be hiding any other."""
    lines, entries = Lines(report.text), dict[str, StoredMode]()
    hidden_by = report.failure and _located(path, lines, report.failure)
    unnamed = [report.text] if report.failure else []
    for checked in report.entries:
        why = checked.error and _located(path, lines, checked.error)
        if checked.slug is None:
            hidden_by = hidden_by or why
            unnamed.append(checked.span.of(report.text))
        elif checked.slug not in entries:
            entries[checked.slug] = StoredMode(checked.slug, checked.mode or last_good.get(checked.slug), why)
    # As in `slgu: agent`, an entry without a slug may be meant to restrict a built-in that it names.
    for text in unnamed:
        for found in _ONE_WORD_VALUE.finditer(text):
            if (slug := found[1]) in BUILTINS:
                entries.setdefault(slug, StoredMode(slug, last_good.get(slug), hidden_by))
    return entries, hidden_by


def _holds_no_mode(content: bytes) -> bool:
    """Whether a file has only comments, and perhaps the key of its list."""
    decoded = decode(content)
    if len(content) > limits.FILE_BYTES or decoded.is_binary:  # a crash can leave a file full of NULs
        return False
    parts = (found[0] for found in _COMMENT_OR_WORD.finditer(decoded.text))
    return all(part == "customModes" or part.startswith("#") for part in parts)


def load_settings(
    reading: FileReading, content: bytes | OSError, previous: FileReading | None
) -> FileReading:
    last_good = previous.last_good if previous else None
    valid: dict[str, Any] = {}
    if isinstance(content, OSError):
        problem = _unreadable(reading.path, content)
    else:
        text, problems, valid = check_settings(decode(content).text)
        if is_blank(text):
            return _emptied(reading._replace(last_good=last_good), previous)
        if not problems:
            return reading._replace(settings=valid, last_good=valid)
        problem = _located(reading.path, Lines(text), problems[0])
    if last_good is not None:
        problem += " Its last good values stay in force."
        return reading._replace(settings=last_good, last_good=last_good, problem=problem)

    problem += " Until that is fixed, features, auto-run and auto-approval are off."
    reading = reading._replace(settings=dict(settings.overlay(settings.limits_in(valid), settings.CAUTIOUS)))
    if "default_mode" in valid:
        return reading._replace(certainty="provisional", problem=problem)
    return reading._replace(certainty="doubtful", problem=f"{problem} {_FALLS_BACK}")


def _emptied(reading: FileReading, previous: FileReading | None) -> FileReading:
    """Keep the limits of a settings file that is empty, and none of its grants. A save may be in progress."""
    kept = settings.limits_in(previous.settings or {}) if previous else {}
    reading = reading._replace(settings=kept, certainty="provisional", is_blank=True)
    if previous and previous.certainty == "doubtful":
        reading = reading._replace(certainty="doubtful")
    if not kept:
        return reading
    return reading._replace(problem=_still_in_force(reading.path))


def _still_in_force(path: str) -> str:
    return f"{one_line(path, 500)} is empty, so its last limits stay in force. {TO_ACCEPT}"


def _unreadable(path: str, error: OSError) -> str:
    return f"{one_line(path, 500)} cannot be read: {error.strerror}."


def _located(path: str, lines: Lines, problem: Problem) -> str:
    stop = "" if problem.summary.endswith("?") else "."
    return f"{one_line(path, 500)}:{lines.number(problem.span.start) + 1}: {problem.summary}{stop}"


def _summary(path: str, report: Report) -> str | None:
    errors = [problem for problem in report.problems if problem.invalidates]
    if not errors:
        return None
    more = f" There are {counted(len(errors), 'error')} in all." if len(errors) > 1 else ""
    return f"{_located(path, Lines(report.text), errors[0])}{more}"

"""Checking a whole modes file."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from lsp_server.diagnostics import cleanup, rules
from lsp_server.diagnostics.document import Document, Entry
from lsp_server.diagnostics.encoding import UTF_8, WINDOWS, decode
from lsp_server.diagnostics.problems import ROO, Problem
from lsp_server.diagnostics.schema import Schema
from lsp_server.diagnostics.silencing import without_silenced
from lsp_server.model import limits
from lsp_server.model.modes import Mode
from lsp_server.syntax.tree import List, Parsed, Span

_SLUG = re.compile(r"[a-zA-Z0-9-]+")
_SLUG_IN_TEXT = re.compile(r"""\bslug["'\u201d]?\s*:\s*["'\u201c\u2018]?([a-zA-Z0-9-]+)""")


class Checked(NamedTuple):
    """What became of one entry."""

    slug: str | None  # None if it has no usable one
    mode: Mode | None  # None if it is invalid
    error: Problem | None = None  # the first reason why
    span: Span = Span(0, 0)
    slug_span: Span = Span(0, 0)


class Report(NamedTuple):
    text: str
    problems: list[Problem]
    entries: list[Checked]
    failure: Problem | None = None  # why no entry could be read; `entries` then only guesses at slugs

    @property
    def modes(self) -> list[Mode]:
        return [entry.mode for entry in self.entries if entry.mode]

    @property
    def host_loads(self) -> bool:
        """Whether Roo Code, which takes all of a file or nothing, would take this one."""
        return not _is_blank(self.text) and not any(problem.refused_by == ROO for problem in self.problems)


class Checker:
    def __init__(self, schema: Mapping[str, Any]) -> None:
        self.schema = Schema(schema)

    def check_bytes(self, content: bytes, *, is_project: bool = True) -> Report:
        if len(content) > limits.FILE_BYTES:
            return _too_large("")
        text, encoding, offset = decode(content)
        report = self.check(text, is_project=is_project)
        if encoding == UTF_8 or _is_blank(text):
            return report
        span, summary = Span(offset, offset + 1), f"This file is saved as {encoding}: save it as UTF-8"
        problem = Problem("encoding", span, summary, refused_by=ROO, tolerated=True)
        if (
            encoding == WINDOWS
            and self.check(content.decode(errors="replace"), is_project=is_project).host_loads
        ):
            # Roo Code sees U+FFFD for each stray byte, so no curly quote among them can break its reading.
            problem = Problem("encoding", span, f"{summary}, or Roo Code will garble its text", "warning")
            report = report._replace(problems=[each for each in report.problems if not each.tolerated])
        return report._replace(problems=[problem, *report.problems])

    def check(self, text: str, *, is_project: bool = True) -> Report:
        if len(text) > limits.FILE_BYTES // 4 and len(text.encode(errors="replace")) > limits.FILE_BYTES:
            return _too_large(text)
        if _is_blank(text):
            return Report(text, [], [])
        if "\n" not in text and (at := text.rstrip().find("\r")) >= 0 and not text.lstrip().startswith("{"):
            return _failed(text, rules.lone_returns(text, at))
        parsed, problems = cleanup.read(text, json_fallback=is_project)
        document = Document(text, self.schema, parsed.is_json)
        report = self._check_parsed(document, parsed, problems, is_project=is_project)
        if parsed.comment and not report.host_loads:  # whatever else was found follows from the comment
            return _failed(text, rules.syntax(document, parsed.comment))
        return report._replace(problems=without_silenced(text, report.problems))

    def _check_parsed(
        self, document: Document, parsed: Parsed, problems: list[Problem], *, is_project: bool
    ) -> Report:
        text = document.text
        if parsed.fault:
            return _failed(text, rules.syntax(document, parsed.fault))
        if repeats := list(rules.duplicate_key(parsed, json_fallback=is_project)):
            if repeats[0].invalidates:
                return _failed(text, repeats[0])
            problems += repeats
        listed = parsed.root and parsed.root.at("customModes")
        if not isinstance(listed, List):
            return _failed(text, rules.missing_wrapper(document, parsed.root))
        if len(listed.items) > limits.MODES:
            span = document.headline(listed.items[limits.MODES])
            return _failed(text, Problem("too-large", span, f"A file is limited to {limits.MODES:,} modes"))

        entries, first_use = [], dict[str, Span]()
        for node in listed.items:
            entry = Entry(document, node)
            found = [problem for rule in rules.FOR_ENTRIES for problem in rule(entry)]
            found += rules.duplicate_slug(entry, first_use)
            entries.append(_outcome(entry, found))
            problems += found
        return Report(text, _in_order(problems), entries)


def _is_blank(text: str) -> bool:
    return not text or text.isspace() or (text[0] == "\ufeff" and not text[1:].strip())


def _outcome(entry: Entry, problems: list[Problem]) -> Checked:
    node = entry.node.at("slug")
    slug = node.string if node and node.string and _SLUG.fullmatch(node.string) else None
    error = next((problem for problem in problems if problem.invalidates), None)
    mode = None if error else Mode.from_definition(rules.usable_definition(entry))
    return Checked(slug, mode, error, entry.node.span, (node or entry.node).span)


def _failed(text: str, problem: Problem) -> Report:
    # The slugs still matter: a built-in must not show through the entry that was meant to restrict it.
    slugs = dict.fromkeys(found[1] for found in _SLUG_IN_TEXT.finditer(text))
    return Report(text, [problem], [Checked(slug, None, problem) for slug in slugs][: limits.MODES], problem)


def _too_large(text: str) -> Report:
    problem = Problem(
        "too-large", Span(0, 0), f"A modes file is limited to {limits.FILE_BYTES // limits.MIB} MiB"
    )
    return Report(text, [problem], [], problem)


def _in_order(problems: Iterable[Problem]) -> list[Problem]:
    """A mistake under an anchor is found once for each alias, and reported once."""
    unique = {(problem.span, problem.code, problem.summary): problem for problem in problems}
    return [unique[key] for key in sorted(unique)]

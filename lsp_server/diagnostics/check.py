"""Checking a whole modes file."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import Any

from lsp_server import bundled
from lsp_server.diagnostics import cleanup, rules
from lsp_server.diagnostics.document import Document, Entry
from lsp_server.diagnostics.problems import Problem, capped
from lsp_server.diagnostics.report import Checked, Parts, Report, is_blank
from lsp_server.diagnostics.schema import Schema
from lsp_server.diagnostics.silencing import MARK, without_silenced
from lsp_server.model import limits
from lsp_server.model.decoding import decode
from lsp_server.model.deny import Deny
from lsp_server.model.modes import Mode
from lsp_server.syntax.edits import member_span
from lsp_server.syntax.lines import column, line_span
from lsp_server.syntax.tree import List, Map, Node, Span

_SLUG = re.compile(r"[a-zA-Z0-9-]+")
_SLUG_IN_TEXT = re.compile(r"""\bslug["'\u201d]?\s*:\s*["'\u201c\u2018]?([a-zA-Z0-9-]+)""")
_MARKER = re.compile(r"\n(?:\.\.\.|[?!])")  # a line that ends the list, and is not a plain key
_ACROSS_MODES = ("duplicate-slug", "invalid-slug", "duplicate-key")


class Checker:
    def __init__(self, schema: Mapping[str, Any]) -> None:
        self.schema = Schema(schema)

    def check_bytes(self, content: bytes, *, is_project: bool = True) -> Report:
        if len(content) > limits.FILE_BYTES:
            return _too_large("")
        decoded = decode(content)
        report = self.check(decoded.text, is_project=is_project)
        if is_blank(decoded.text):
            return report
        return rules.with_encoding_problems(report, decoded, content)

    def check(self, text: str, *, is_project: bool = True) -> Report:
        if len(text.encode(errors="replace")) > limits.FILE_BYTES:
            return _too_large(text)
        if is_blank(text):
            return Report([], [], deny=Deny(), text=text)
        if "\n" not in text and (at := text.rstrip().find("\r")) >= 0 and not text.lstrip().startswith("{"):
            return _failed(text, rules.lone_returns(text, at))
        reading = cleanup.read(text, json_fallback=is_project)
        document = Document(text, self.schema, reading.parsed.is_json, reading.parsed.has_anchors)
        report = self._check_parsed(document, reading, is_project=is_project)
        if (comment := reading.parsed.comment) and not report.host_loads:  # the rest follows from the comment
            return _failed(text, rules.syntax(document, comment))
        return replace(report, problems=without_silenced(text, report.problems)) if MARK in text else report

    def _check_parsed(self, document: Document, reading: cleanup.Reading, *, is_project: bool) -> Report:
        text, parsed, problems = document.text, reading.parsed, list(reading.problems)
        if parsed.fault:
            return _failed(text, rules.syntax(document, parsed.fault))
        if repeats := capped(rules.duplicate_key(parsed, json_fallback=is_project)):
            if repeats[0].invalidates:
                return _failed(text, repeats[0])
            problems += repeats
        root = parsed.root
        if not isinstance(root, Map):
            return _failed(text, rules.missing_wrapper(document, root))
        deny, about_deny = rules.deny_for_every_mode(document, root)
        default, about_default = rules.default_mode(document, root, is_project=is_project)
        readers, about_readers = rules.read_only_commands(document, root, is_project=is_project)
        problems += [
            *about_deny,
            *about_default,
            *about_readers,
            *capped(rules.unknown_top_keys(document, root)),
        ]
        if len(problems) > limits.PROBLEMS:
            return _failed(text, _too_many_problems(problems[-1].span))
        keys = {pair.name for pair in root.pairs} - {"$schema"}
        if keys and keys <= document.schema.file_keys.keys() - {"customModes"}:
            return Report(
                _in_order(problems), [], deny=deny, default_mode=default, readers=readers, text=text
            )
        wrapper = root.pair("customModes")
        if not (wrapper and isinstance(listed := wrapper.value, List)):
            return _failed(text, rules.missing_wrapper(document, root))
        if len(listed.items) > limits.MODES:
            span = document.headline(listed.items[limits.MODES])
            return _failed(text, Problem("too-large", span, f"A file is limited to {limits.MODES:,} modes"))

        slugs = (slug.string for item in listed.items if (slug := item.at("slug")))
        document = document._replace(slugs=frozenset(slugs))
        entries, first_use = [], dict[str, Span]()
        for node in listed.items:
            if parsed.nodes > limits.PROBLEMS and _is_huge_and_invalid(document, node):
                return _failed(text, _too_many_problems(document.headline(node)))
            entry = Entry(document, node)
            every = (problem for rule in rules.FOR_ENTRIES for problem in rule(entry))
            found = [*capped(every), *rules.duplicate_slug(entry, first_use)]
            problems += found
            if len(problems) > limits.PROBLEMS:
                return _failed(text, _too_many_problems(document.headline(node)))
            entries.append(_outcome(entry, found))
        problems = _in_order(problems)
        parts = _parts(text, reading, listed, problems)
        return Report(problems, entries, None, wrapper.key.span, parts, deny, default, readers, text=text)


@cache
def checker() -> Checker:
    """Return the checker for the schema that ships with the package."""
    return Checker(bundled.schema("roomodes"))


def _parts(text: str, reading: cleanup.Reading, listed: List, problems: list[Problem]) -> Parts | None:
    parsed, root = reading.parsed, reading.parsed.root
    if (
        not (listed.items and reading.is_as_in_roo)
        or parsed.has_anchors
        or any(problem.code in _ACROSS_MODES for problem in problems)
    ):
        return None
    facts = len(text), parsed.nodes, len(text.encode(errors="replace")), MARK in text, problems
    if parsed.is_strict_json:
        return Parts([*(item.start for item in listed.items), listed.end - 1], None, *facts)
    if (
        listed.layout != "block"
        or not isinstance(root, Map)
        or column(text, root.start)
        or _MARKER.search(text, root.start)
    ):
        return None
    dashes = [member_span(text, listed, at).start for at in range(len(listed.items))]
    starts = [line_span(text, dash).start for dash in dashes]
    if any(text[start:dash].strip(" ") for start, dash in zip(starts, dashes, strict=True)):
        return None
    end = next((pair.key.start for pair in root.pairs if pair.key.start > listed.start), len(text))
    return Parts([*starts, end], dashes[0] - starts[0], *facts)


def _outcome(entry: Entry, problems: list[Problem]) -> Checked:
    node = entry.node.at("slug")
    slug = node.string if node and node.string and _SLUG.fullmatch(node.string) else None
    error = next((problem for problem in problems if problem.invalidates), None)
    checked = Checked(slug, None, error, entry.node.span, (node or entry.node).span, rules.examples_of(entry))
    if error:
        return checked
    definition = rules.usable_definition(entry)
    if parent := entry.node.at("extends"):
        span = entry.document.without_quotes(parent)
        return checked._replace(extension=rules.extension_of(definition), parent_span=span)
    return checked._replace(mode=Mode.from_definition(definition))


def _failed(text: str, problem: Problem) -> Report:
    # The slugs still matter: a built-in must not show through the entry that was meant to restrict it.
    slugs = dict.fromkeys(found[1] for found in _SLUG_IN_TEXT.finditer(text))
    return Report(
        [problem], [Checked(slug, None, problem) for slug in slugs][: limits.MODES], problem, text=text
    )


def _is_huge_and_invalid(document: Document, node: Node) -> bool:
    """Whether a mode is too large to validate. The validator builds all its errors before it gives the first."""
    is_huge = next(islice(node.walk(), limits.PROBLEMS, None), None) is not None
    return is_huge and not document.schema.accepts(node.data())


def _too_many_problems(span: Span) -> Problem:
    summary = (
        f"A file is limited to {limits.PROBLEMS:,} problems, and a mode with a mistake to as many values. "
        "The check stopped here"
    )
    return Problem("too-large", span, summary)


def _too_large(text: str) -> Report:
    problem = Problem(
        "too-large", Span(0, 0), f"A modes file is limited to {limits.FILE_BYTES // limits.MIB} MiB"
    )
    return Report([problem], [], problem, text=text)


def _in_order(problems: Iterable[Problem]) -> list[Problem]:
    """Sort problems, and drop repeats: a mistake under an anchor is found once for each alias."""
    unique = {(problem.span, problem.code, problem.summary): problem for problem in problems}
    return [unique[key] for key in sorted(unique)]

"""Checking `config.toml` and `policy.toml`."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import jsonschema_rs

from lsp_server import bundled
from lsp_server.diagnostics.deny_entries import fault_of
from lsp_server.diagnostics.problems import DiagnosticCode, Problem, fix
from lsp_server.diagnostics.rules.shape import TYPE_NAMES
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest, nearest_mode
from lsp_server.diagnostics.surroundings import unknown_mode
from lsp_server.model import tools
from lsp_server.model.decoding import BOM
from lsp_server.model.deny import LIST_KEYS, UNREADABLE
from lsp_server.model.modes import Mode
from lsp_server.model.words import quoted, series
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.lines import line_span
from lsp_server.syntax.tree import Span

SettingPath = Sequence[str | int]

_RULES = ("auto_approve", "never")
_LOST_DENY = {"deny": UNREADABLE.definition()}


class SettingsReport(NamedTuple):
    text: str
    problems: list[Problem]
    table: dict[str, Any]  # the settings that are valid, even if others are not


def check_settings(text: str) -> SettingsReport:
    try:
        table = _as_json(tomllib.loads(text.lstrip(BOM)))
    except (ValueError, RecursionError) as error:
        has_deny = re.search(r"^\W*(deny|ask)\b", re.sub("#.*", "", text), re.MULTILINE)
        return SettingsReport(text, [_syntax(text, str(error))], dict(_LOST_DENY) if has_deny else {})
    found = [*_violations(text, table), *_unknown_tools(text, table), *_bad_entries(text, table)]
    for path, _ in found:
        inner = table.get(path[0])
        if isinstance(inner, dict) and len(path) > 1:
            inner.pop(path[1], None)
        else:
            table.pop(path[0], None)
    if any(nearest(str(path[0]), [*LIST_KEYS, "denied"]) for path, _ in found):
        table |= _LOST_DENY
    return SettingsReport(text, sorted((problem for _, problem in found), key=lambda each: each.span), table)


def unknown_modes(report: SettingsReport, modes: Sequence[Mode]) -> Iterator[Problem]:
    """Report slugs that name no mode. In a list, one that resembles none passes: another project may have it."""
    table, known = report.table, {"*", *(mode.slug for mode in modes)}
    switch = table.get("switch", {})
    rules = {
        key: [slug.strip() for rule in switch.get(key, ()) for slug in rule.split("->")] for key in _RULES
    }
    named: list[tuple[SettingPath, list[str]]] = [
        (["default_mode"], [table.get("default_mode", "agent")]),
        (["hidden_modes"], table.get("hidden_modes", [])),
        *((["switch", key], slugs) for key, slugs in rules.items()),
    ]
    for path, slugs in named:
        for slug in dict.fromkeys(slug for slug in slugs if slug not in known):
            span = _word_span(report.text, slug, after=_key_span(report.text, path))
            if path == ["default_mode"]:
                yield unknown_mode(slug, span, modes, "so a new session can only read")
            elif nearest_mode(slug, modes):
                yield unknown_mode(slug, span, modes, "so this does nothing")


def _word_span(text: str, word: str, after: Span) -> Span:
    pattern = re.compile(rf"#.*|(?<![\w-])({re.escape(word)})(?!\w|-(?!>))")
    return next((Span(*found.span(1)) for found in pattern.finditer(text, after.end) if found[1]), after)


def _as_json(value: Any) -> Any:
    """Replace TOML's dates and `nan`, which no setting takes, with null."""
    if isinstance(value, dict):
        return {key: _as_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_as_json(each) for each in value]
    return value if isinstance(value, str | int | float) and value == value else None


def _syntax(text: str, message: str) -> Problem:
    place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", message)
    line = int(place[1]) - 1 if place and place[1] else text.rstrip().count("\n")
    reason = message[: place.start()] if place else message
    span = line_span(text, sum(len(earlier) + 1 for earlier in text.split("\n")[:line]))
    return Problem("syntax", span, f"This is not valid TOML: {reason[:1].lower()}{reason[1:]}")


def _violations(text: str, table: dict[str, Any]) -> Iterator[tuple[SettingPath, Problem]]:
    schema = bundled.schema("settings")
    for error in jsonschema_rs.Draft7Validator(schema).iter_errors(table):
        path, kind = error.instance_path, error.kind.name
        details: Mapping[str, Any] = error.kind.as_dict()
        about = schema
        for step in error.schema_path[:-1]:
            about = about[str(step)]
        if kind == "additionalProperties":
            for key in details["unexpected"]:
                span, meant = _key_span(text, [*path, key]), nearest(key, about["properties"])
                summary = f"{as_typed(key)} is not a setting{_in_table(path)}{did_you_mean(meant)}"
                is_free = meant and span.of(text) == key and meant not in error.instance  # type: ignore[operator]
                fixes = fix(f'Change to "{meant}"', Edit(span, meant) if meant and is_free else None)
                yield [*path, key], Problem("unknown-setting", span, summary, fixes=fixes)
        else:
            name = quoted(".".join(step for step in path if isinstance(step, str)))
            subject = f"Each item of {name}" if isinstance(path[-1], int) else name
            code: DiagnosticCode = "wrong-type" if kind == "type" else "invalid-value"
            summary = f"{subject} must {_demand(kind, details, about)}"
            yield path, Problem(code, _key_span(text, path), summary)


def _in_table(path: SettingPath) -> str:
    return f" under [{'.'.join(map(str, path))}]" if path else ""


def _demand(kind: str, details: Mapping[str, Any], about: Mapping[str, Any]) -> str:
    if kind == "type":
        return f"be {series((TYPE_NAMES[name] for name in details['types']), 'or')}"
    if kind == "enum":
        return f"be {series(map(quoted, about['enum']), 'or')}"
    if kind == "pattern":
        return f"look like {quoted(about['examples'][0])}"
    if kind == "required":
        return f"have {quoted(details['property'])}"
    if "maximum" in about:
        return f"be more than {about['exclusiveMinimum']} and at most {about['maximum']}"
    return "not be empty"


def _unknown_tools(text: str, table: dict[str, Any]) -> Iterator[tuple[SettingPath, Problem]]:
    aliases = table.get("tool_aliases")
    if not isinstance(aliases, dict):
        return
    for alias, tool in aliases.items():
        if isinstance(tool, str) and tool and tools.canonical(tool) not in tools.GROUP_OF:
            path = ["tool_aliases", alias]
            summary = f"{as_typed(tool)} is not a known tool{did_you_mean(nearest(tool, tools.GROUP_OF))}"
            yield path, Problem("invalid-value", _key_span(text, path), summary)


def _bad_entries(text: str, table: dict[str, Any]) -> Iterator[tuple[SettingPath, Problem]]:
    tables = {kind: table[kind] for kind in LIST_KEYS if isinstance(table.get(kind), dict)}
    for kind, lists in tables.items():
        for key, entries in lists.items():
            for entry in entries if isinstance(entries, list) else ():
                if entry and isinstance(entry, str) and (fault := fault_of(key, entry)):
                    yield [kind, key], Problem("invalid-value", _key_span(text, [kind, key]), fault)


def _key_span(text: str, path: SettingPath) -> Span:
    """Find a setting in the text, by each key of its path in turn. tomllib gives no positions."""
    span = Span(0, 0)
    for key in (step for step in path if isinstance(step, str)):
        pattern = re.compile(rf"""#.*|(?<![\w-])["']?({re.escape(key)})["']?\s*[=.\]]""")
        found = next((each for each in pattern.finditer(text, span.end) if each[1]), None)
        span = Span(*found.span(1)) if found else span
    return span

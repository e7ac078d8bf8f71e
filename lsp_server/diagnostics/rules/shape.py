"""What the JSON Schema finds, in the words of someone who is writing the file."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import ROO, DiagnosticCode, Fix, Problem, fix
from lsp_server.diagnostics.rules.malformed_group import malformed_group
from lsp_server.diagnostics.rules.truncated_text import keep_whole
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.model import tools
from lsp_server.model.words import quoted, series
from lsp_server.syntax import writing
from lsp_server.syntax.edits import Edit, removal
from lsp_server.syntax.tree import List, Map, Node, Pair, Scalar

TYPE_NAMES = {
    "string": "text",
    "boolean": "true or false",
    "number": "a number",
    "integer": "a whole number",
    "array": "a list",
    "object": "a set of keys",
}

_GROUP_SYNONYMS = {"write": "edit", "execute": "command", "terminal": "command", "shell": "command"}


class _Violation(NamedTuple):
    entry: Entry
    path: Sequence[str | int]
    kind: str
    details: Mapping[str, Any]
    node: Node

    @property
    def key(self) -> str:
        """The innermost key that the value stands under."""
        return next((step for step in reversed(self.path) if isinstance(step, str)), "customModes")

    @property
    def parent(self) -> Node:
        return self.entry.node.at(*self.path[:-1]) or self.entry.node

    @property
    def pair(self) -> Pair | None:
        return self.parent.pair(self.key) if self.path and self.path[-1] == self.key else None

    def problem(self, code: DiagnosticCode, summary: str, fixes: tuple[Fix, ...] = ()) -> Problem:
        is_blank = self.node.start == self.node.end
        span = self.pair.key.span if self.pair and is_blank else self.entry.document.headline(self.node)
        return Problem(code, span, summary, fixes=fixes)

    def change_to(self, value: object, *, is_safe: bool = True) -> tuple[Fix, ...]:
        edit = None if value is None else self.entry.document.rewrite(self.node, value)
        return fix(f"Change to {writing.scalar(value, chr(34))}", edit, is_safe=is_safe)

    def remove(self) -> tuple[Fix, ...]:
        if not (self.pair and isinstance(self.parent, Map)):
            return ()
        edit = removal(self.entry.document.text, self.parent, self.parent.pairs.index(self.pair))
        return fix(f'Remove "{self.key}"', edit)


def shape(entry: Entry) -> Iterator[Problem]:
    if not (violations := list(_violations(entry))):
        return
    malformed = {each.path[1] for each in violations if _is_malformed_group(each)}
    groups = entry.node.at("groups")
    for position in malformed:
        if isinstance(groups, List) and isinstance(position, int):
            yield _with_severity(malformed_group(entry, groups, position), entry, ["groups", position])
    yield from _missing_keys(entry, [each.details["property"] for each in violations if _is_missing(each)])
    for each in violations:
        if not _is_missing(each) and not (each.path[:1] == ["groups"] and set(each.path[1:2]) & malformed):
            yield _with_severity(_translated(each), entry, each.path)


def usable_definition(entry: Entry) -> dict[str, Any]:
    """Return the data of an entry that has no error, without the values that were warned about."""
    definition: dict[str, Any] = dict(entry.data)
    paths = [error.instance_path for error in entry.violations]
    dropped = {path[1] for path in paths if path[0] == "groups"}
    if dropped:
        definition["groups"] = [group for at, group in enumerate(definition["groups"]) if at not in dropped]
    bad_keys = {path[0] for path in paths} - {"groups"}
    return {key: value for key, value in definition.items() if key not in bad_keys}


def _violations(entry: Entry) -> Iterator[_Violation]:
    for error in entry.violations:
        if error.instance_path[:1] == ["examples"]:
            continue  # they have a rule of their own
        node = entry.node.at(*error.instance_path) or entry.node
        yield _Violation(entry, error.instance_path, error.kind.name, error.kind.as_dict(), node)


def _is_missing(violation: _Violation) -> bool:
    return violation.kind == "required" and not violation.path


def _is_malformed_group(violation: _Violation) -> bool:
    in_group = violation.path[:1] == ["groups"] and len(violation.path) in (2, 3)
    return in_group and not (violation.kind == "enum" and violation.node.string is not None)


def _with_severity(problem: Problem, entry: Entry, path: Sequence[str | int]) -> Problem:
    """Say who is stopped by a bad value: every host, only this one, or nobody."""
    schema, keys = entry.document.schema, [step for step in path if isinstance(step, str)]
    if not keys:
        return problem._replace(refused_by=ROO)
    group = entry.node.at(*path[:2], 0) if keys[0] == "groups" else None
    if schema.mode_keys[keys[0]].get("x-cosmetic") or (group and group.string == "browser"):
        return problem._replace(severity="warning", refused_by=None)
    about = schema.option_keys[keys[1]] if keys[0] == "groups" and keys[1:] else schema.mode_keys[keys[0]]
    return problem._replace(refused_by=next(iter(about.get("x-hosts", ())), None))


def _missing_keys(entry: Entry, missing: list[str]) -> Iterator[Problem]:
    document, absent = entry.document, []
    unknown = [pair for pair in entry.pairs if pair.name not in document.schema.mode_keys]
    for key in missing:
        typos = (pair for pair in unknown if nearest(pair.name, document.schema.mode_keys) == key)
        if typo := next(typos, None):
            summary = f"{as_typed(typo.name)} is not a known key{did_you_mean(key)}"
            fixes = document.respelling(typo.key, key)
            yield Problem("missing-key", typo.key.span, summary, fixes=fixes, refused_by=ROO)
        else:
            absent.append(quoted(key))
    if absent:
        span = document.headline(entry.node.at("slug") or entry.node)
        yield Problem("missing-key", span, f"This mode needs {series(absent)}", refused_by=ROO)


def _translated(violation: _Violation) -> Problem:
    if violation.kind == "type":
        return _wrong_type(violation)
    if violation.kind == "enum":
        return _unknown_group(violation) if violation.key == "groups" else _invalid_value(violation)
    if violation.kind == "required":
        return violation.problem("missing-key", f'This needs "{violation.details["property"]}"')
    if violation.node.string:
        return _invalid_slug(violation)  # the one key with a pattern
    subject = f'"{violation.key}"' if violation.pair else f'An item of "{violation.key}"'
    return violation.problem("empty-value", f"{subject} must not be empty")


def _unknown_group(violation: _Violation) -> Problem:
    name, groups = violation.node.string or "", violation.entry.document.schema.groups
    typo = nearest(name, groups)
    meant = typo or _GROUP_SYNONYMS.get(name.lower()) or tools.GROUP_OF.get(tools.canonical(name))
    advice = did_you_mean(meant) or f": the groups are {series(groups)}"
    is_taken = meant in violation.entry.group_names
    fixes = violation.change_to(None if is_taken else meant, is_safe=typo is not None)
    return violation.problem("unknown-group", f"{as_typed(name)} is not a tool group{advice}", fixes)


def _invalid_value(violation: _Violation) -> Problem:
    options, value = violation.details["options"], violation.node.string
    meant = nearest(value or "", options)
    summary = f'"{violation.key}" must be {series(map(quoted, options), "or")}'
    problem = violation.problem("invalid-value", summary, violation.change_to(meant) or violation.remove())
    return problem._replace(tolerated=value == "organization")  # Kilo Code writes this one


def _invalid_slug(violation: _Violation) -> Problem:
    slug = violation.node.string or ""
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", slug))
    meant = re.sub("[^a-zA-Z0-9-]+", "-", unaccented).strip("-") or None
    if meant in violation.entry.document.slugs:
        meant = None  # another mode has it
    summary = f"A slug may hold only the letters a to z, digits and hyphens{did_you_mean(meant)}"
    return violation.problem("invalid-slug", summary, violation.change_to(meant))


def _wrong_type(violation: _Violation) -> Problem:
    node, key, document = violation.node, violation.key, violation.entry.document
    [wanted] = violation.details["types"]
    subject = f'"{key}"' if violation.pair else f'Each item of "{key}"'
    summary = f"{subject} must be {TYPE_NAMES[wanted]}"
    about = document.schema.mode_keys.get(key) or document.schema.option_keys.get(key, {})
    fixes: tuple[Fix, ...] = ()
    if wanted == "string" and (whole := keep_whole(document, node)):
        summary, fixes = f'From "#" on this is a comment, so "{key}" is not text: add quotes', whole
    elif node.data() is None and violation.pair:
        summary = f'"{key}" has no value: it must be {TYPE_NAMES[wanted]}'
        if key in (*document.schema.required, "extends") and wanted == "string":
            return violation.problem("empty-value", f'"{key}" must not be empty')
        if key not in document.schema.required and not about.get("x-restricts"):
            fixes = violation.remove()
    elif wanted == "string" and isinstance(node, Scalar) and node.start < node.end:
        summary += ": put it in quotes"
        fixes = violation.change_to(node.span.of(document.text) if node.style == "" else None)
    elif wanted == "boolean" and node.string:
        meant = {"yes": True, "on": True, "true": True, "no": False, "off": False, "false": False}
        fixes = violation.change_to(meant.get(node.string.lower()))
    elif wanted == "array" and node.string and key != "rulesFiles":
        items = [item for item in re.split(r"\s*,\s*", node.string.strip()) if item]
        listed = writing.flow(items, '"' if document.is_json else "")
        fixes = fix("Make it a list", Edit(node.span, listed) if items else None)
    return violation.problem("wrong-type", summary, fixes)

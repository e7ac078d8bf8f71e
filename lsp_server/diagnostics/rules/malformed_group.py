from typing import Any

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import ROO, Problem, fix
from lsp_server.model.words import quoted
from lsp_server.syntax import writing
from lsp_server.syntax.edits import Edit, indented
from lsp_server.syntax.tree import List, Span


def malformed_group(entry: Entry, groups: List, position: int) -> Problem:
    """Report a group that is neither a name, nor a list of exactly a name and its options."""
    document, item = entry.document, groups.items[position]
    summary = 'A group must be a name, or a list of a name and its options, as in [edit, {fileRegex: "..."}]'
    start, parts = item.start, _parts(item.data(), entry)
    previous = groups.items[position - 1] if position else None
    following = groups.items[position + 1].data() if position + 1 < len(groups.items) else None
    if len(parts) == 1 and isinstance(following, dict) and isinstance(_parts(following, entry)[0], dict):
        parts = []  # the next item holds its options, and has the fix
    before = _parts(previous.data(), entry) if previous else []
    if previous and len(before) == 1 and isinstance(before[0], str) and parts and isinstance(parts[0], dict):
        summary = f"These options belong in one list with {quoted(before[0])}, as in [name, {{...}}]"
        start, parts = previous.start, [*before, *parts]
    edit = None
    meant = _meant(parts, entry)
    if meant and groups.layout != "alias" and " #" not in document.text[start : item.end]:
        if groups.layout == "flow":
            written = writing.flow(meant, '"' if document.is_json else "")
        else:
            written = indented(document.text, start, writing.block(meant))
        edit = Edit(Span(start, item.end), written)
    fixes = fix(
        "Write it as a name and its options" if isinstance(meant, list) else "Write just the name", edit
    )
    return Problem("malformed-group", document.headline(item), summary, fixes=fixes, refused_by=ROO)


def _parts(value: Any, entry: Entry) -> list[Any]:
    """Return the names and options that a group's text holds, in order."""
    if isinstance(value, list):
        return [part for item in value for part in _parts(item, entry)]
    if not isinstance(value, dict):
        return [] if value is None else [value]
    for key, inner in value.items():
        is_name = key in entry.document.schema.groups
        if is_name or (key in ("name", "group", "type") and isinstance(inner, str)):
            rest = {other: each for other, each in value.items() if other != key}
            name, options = (key, inner) if is_name else (inner, rest.pop("options", None))
            return [name, *_parts(options, entry), *([rest] if rest else [])]
    return [value]


def _meant(parts: list[Any], entry: Entry) -> str | list[Any] | None:
    """Return one group that keeps every option, or None if the parts could mean anything else."""
    schema = entry.document.schema
    if not parts or not isinstance(parts[0], str) or parts[0] not in schema.groups:
        return None
    name, *rest = parts
    if name == "edit" and len(rest) == 1 and isinstance(rest[0], str) and rest[0] not in schema.groups:
        rest = [{"fileRegex": rest[0]}]
    if not all(isinstance(part, dict) for part in rest):
        return None
    options = {key: value for part in rest for key, value in part.items()}
    if len(options) < sum(map(len, rest)) or schema.violations(_example([name, options])):
        return None
    # An option that this group ignores would turn a mode that fails to load into one without the limit.
    if any(schema.option_keys.get(key, {"x-group": None}).get("x-group", name) != name for key in options):
        return None
    return [name, options] if options else name


def _example(group: list[Any]) -> dict[str, Any]:
    return {"slug": "a", "name": "a", "roleDefinition": "a", "groups": [group]}

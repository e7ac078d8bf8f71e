"""A modes file's text with modes put in or taken out. Nothing else in it changes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from lsp_server.diagnostics import cleanup
from lsp_server.diagnostics.check import checker
from lsp_server.diagnostics.inheritance import Beneath, resolved
from lsp_server.diagnostics.problems import ROO
from lsp_server.diagnostics.schema import Keys
from lsp_server.diagnostics.spelling import nearest
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.syntax import parse, writing
from lsp_server.syntax.lines import line_break
from lsp_server.syntax.patching import patched
from lsp_server.syntax.tree import MAX_DEPTH

Definition = Mapping[str, Any]


def validated(definition: Definition, find_parent: Beneath = BUILTINS.get) -> Mode:
    try:
        report = resolved(checker().check(writing.flow({"customModes": [definition]}, '"')), find_parent)
    except RecursionError:
        raise Refusal("limit", f"Nesting is limited to {MAX_DEPTH} levels.") from None
    if error := next((problem for problem in report.problems if problem.severity == "error"), None):
        raise Refusal("limit" if error.code == "too-large" else "invalid-definition", error.summary)
    return report.modes[0]


def entries_as_read(text: str) -> list[Any]:
    root = cleanup.read(text, json_fallback=True).parsed.root
    listed = root and root.at("customModes")
    return data if listed and isinstance(data := listed.data(), list) else []


def slug_of(entry: Any) -> str | None:
    slug = entry.get("slug") if isinstance(entry, dict) else None
    return cleanup.clean(slug).strip("\"'") if isinstance(slug, str) else None


def with_modes(text: str, definitions: Sequence[Definition], *, as_json: bool = False) -> str:
    """Add each mode, or replace the entry that has its slug. `as_json` is for a file that is still empty."""
    if has_no_list(text):
        gap = "" if not text.strip("\ufeff") or text.endswith("\n") else "\n"
        wrapper = '{\n  "customModes": []\n}\n' if as_json and "#" not in text else "customModes: []\n"
        text += (gap + wrapper).replace("\n", line_break(text))
    file = _File(text)
    entries = list(file.entries)
    places = {slug_of(each): at for at, each in reversed(list(enumerate(entries)))}
    for definition in definitions:
        if (at := places.get(definition["slug"])) is None:
            entries.append(dict(definition))
        else:
            entries[at] = _keeping_unknown_keys(entries[at], definition)
    return file.with_entries(entries, {definition["slug"] for definition in definitions})


def with_keys(text: str, keys: Mapping[str, Any]) -> str:
    """Set some keys at the top of a file that has its list of modes."""
    if not keys:
        return text
    result = patched(text, _File(text).data | dict(keys))
    if result is None:
        raise Refusal("file-broken", "A YAML anchor would carry this change to a mode. Edit it by hand.")
    if (report := checker().check(result)).deny is None:
        raise Refusal(
            "invalid-definition", f"{next(each for each in report.problems if each.invalidates).summary}."
        )
    return result


def without_mode(text: str, slug: str) -> str:
    if has_no_list(text):
        return text
    file = _File(text)
    kept = [entry for entry in file.entries if slug_of(entry) != slug]
    return text if len(kept) == len(file.entries) else file.with_entries(kept, {slug})


def has_no_list(text: str) -> bool:
    """Whether a text is blank, or has only comments, or has only other keys than `customModes`."""
    if all(line.lstrip("\ufeff \t")[:1] in ("", "#", "\r") for line in text.split("\n")):
        return True
    return "customModes" not in text and checker().check(text).deny is not None


def _keeping_unknown_keys(old: dict[str, Any], new: Definition) -> dict[str, Any]:
    """Return the new definition with the old one's keys for other programs. A typo of one of ours is dropped."""

    def foreign(values: Any, keys: Keys) -> dict[str, Any]:
        if not isinstance(values, dict):
            return {}
        return {key: each for key, each in values.items() if not nearest(key, keys)}

    old_groups = old["groups"] if isinstance(old.get("groups"), list) else []
    options = {
        each[0]: each[1]
        for each in old_groups
        if isinstance(each, list) and each[1:] and isinstance(each[0], str)
    }
    groups = []
    for group in new.get("groups", ()):
        name, own = (group, {}) if isinstance(group, str) else (group[0], group[-1])
        extra = foreign(options.get(name), checker().schema.option_keys)
        groups.append([name, extra | own] if extra and isinstance(own, dict) else group)
    kept = foreign(old, checker().schema.mode_keys)
    if "examples" in old:  # clients are not told of them, so none would send them back
        kept["examples"] = old["examples"]
    return kept | dict(new) | ({"groups": groups} if "groups" in new else {})


class _File:
    def __init__(self, text: str) -> None:
        self.text, self.report = text, checker().check(text)
        if failure := self.report.failure:
            line = text.count("\n", 0, failure.span.start) + 1
            raise Refusal("file-broken", f"Fix line {line} first: {failure.summary}.")
        root = parse(text).root
        self.data: Any = root.data() if root else None
        if not isinstance(self.data, dict) or not isinstance(self.data.get("customModes"), list):
            raise Refusal(
                "file-broken",
                "Its look-alike characters must be replaced first: run `agent-modes check --fix`.",
            )
        self.entries: list[Any] = self.data["customModes"]

    def with_entries(self, entries: list[Any], slugs: Collection[str]) -> str:
        """Return the text with these entries, after checking that it reads back as meant."""
        if (result := patched(self.text, self.data | {"customModes": entries})) is None:
            raise Refusal(
                "file-broken", "A YAML anchor would carry this change to another mode. Edit it by hand."
            )
        after = checker().check(result)
        if after.failure:
            raise Refusal(
                "limit" if after.failure.code == "too-large" else "file-broken", f"{after.failure.summary}."
            )
        loaded = [
            [(each.slug, each.mode, each.extension) for each in report.entries if not each.error]
            for report in (self.report, after)
        ]
        others = [[each for each in found if each[0] not in slugs] for found in loaded]
        meant = {slug_of(entry) for entry in entries} & set(slugs)
        if others[0] != others[1] or not meant <= {slug for slug, *_ in loaded[1]}:
            raise Refusal("file-broken", "The result would not read back as it was meant. Edit it by hand.")
        # Whoever writes `extends` means to do without Roo Code.
        if self.report.host_loads and any(
            each.refused_by == ROO and each.severity != "hint" for each in after.problems
        ):
            raise Refusal("file-broken", "After this change Roo Code would refuse the file. Edit it by hand.")
        return result

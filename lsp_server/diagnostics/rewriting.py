"""A modes file's text with a mode put in or taken out. Nothing else in it changes."""

from collections.abc import Callable, Mapping
from typing import Any

from lsp_server.diagnostics.check import Checker, Report
from lsp_server.diagnostics.cleanup import clean
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.syntax import parse
from lsp_server.syntax.patching import patched

Definition = Mapping[str, Any]


def entries_of(text: str, checker: Checker) -> list[Any]:
    """The data of each entry, valid or not. Refuses a file whose entries cannot be told apart."""
    report = checker.check(text)
    if report.failure:
        raise Refusal(
            "file-broken", f"The file has an error that must be mended first: {report.failure.summary}."
        )
    root = parse(text).root
    if report.entries and not (root and root.at("customModes")):
        raise Refusal(
            "file-broken", "The file parses only once its look-alike characters are replaced: fix them first."
        )
    return list(root.data()["customModes"]) if root else []


def slug_of(entry: Any) -> str | None:
    slug = entry.get("slug") if isinstance(entry, dict) else None
    return clean(slug).strip("\"'") if isinstance(slug, str) else None


def with_mode(text: str, definition: Definition, checker: Checker, *, as_json: bool = False) -> str:
    """Replaces the entry that has the slug, or adds one. `as_json` is for a file that is still empty."""
    entries, slug = entries_of(text, checker), definition["slug"]
    at = next((at for at, entry in enumerate(entries) if slug_of(entry) == slug), len(entries))
    if parse(text).root is None:
        text = text.strip() + ('{\n  "customModes": []\n}\n' if as_json else "customModes: []\n")
    return _rewritten(text, [*entries[:at], dict(definition), *entries[at + 1 :]], slug, checker.check)


def without_mode(text: str, slug: str, checker: Checker) -> str:
    entries = entries_of(text, checker)
    kept = [entry for entry in entries if slug_of(entry) != slug]
    return text if len(kept) == len(entries) else _rewritten(text, kept, slug, checker.check)


def _rewritten(text: str, entries: list[Any], slug: str, check: Callable[[str], Report]) -> str:
    root = parse(text).root
    result = patched(text, (root.data() if root else {}) | {"customModes": entries})
    if result is None:
        message = (
            f"Changing {quoted(slug)} would change another mode too, through a YAML anchor. Edit it by hand."
        )
        raise Refusal("file-broken", message)
    before, after = check(text), check(result)
    if after.failure:
        raise Refusal(
            "limit" if after.failure.code == "too-large" else "file-broken", f"{after.failure.summary}."
        )
    if before.host_loads and not after.host_loads:
        raise Refusal("file-broken", "After this change Roo Code would refuse the file. Edit it by hand.")
    return result

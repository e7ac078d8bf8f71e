"""Applying each `extends` of a file. A parent is a mode of that file, or else a global or a built-in one."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from typing import TypeVar

from lsp_server.diagnostics.problems import Problem, fix
from lsp_server.diagnostics.report import Checked, Findings
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.model import limits
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.deny import DENY_KEYS
from lsp_server.model.extension import Extension
from lsp_server.model.modes import Mode
from lsp_server.model.words import quoted, series
from lsp_server.syntax.edits import Edit

_Findings = TypeVar("_Findings", bound=Findings)

_SUGGESTED_AMONG = 200  # slugs of a file


# Finds a mode that a file can extend without defining it. One that has an error is stale.
Beneath = Callable[[str], Mode | None]


def broken(slug: str) -> Mode:
    return Mode(slug, slug, stale=True)


def resolved(findings: _Findings, beneath: Beneath = BUILTINS.get) -> _Findings:
    """Give each entry that extends another its whole mode, or else an error. New problems follow the others."""
    if not any(entry.extension for entry in findings.entries):
        return findings
    resolver = _Resolver(findings, beneath)
    entries = [resolver.outcome(entry) for entry in findings.entries]
    errors = [entry.error for entry in entries if entry.extension and entry.error]
    return replace(findings, entries=entries, problems=[*findings.problems, *errors, *resolver.warnings])


class _Resolver:
    def __init__(self, findings: Findings, beneath: Beneath) -> None:
        self._find_beneath = cache(beneath)
        self._entries = {entry.slug: entry for entry in reversed(findings.entries) if entry.slug}
        self._has_unnamed = any(entry.slug is None for entry in findings.entries)
        self._outcomes: dict[str | None, Mode | Problem] = {}
        self.warnings: list[Problem] = []
        self._room = limits.INHERITED_CHARACTERS

    def outcome(self, entry: Checked) -> Checked:
        if entry.extension is None:
            return entry
        if entry.slug not in self._outcomes:
            self._outcomes[entry.slug] = self._unreachable(entry) or self._extended(entry, entry.extension)
        found = self._outcomes[entry.slug]
        return entry._replace(mode=found) if isinstance(found, Mode) else entry._replace(error=found)

    def _parent_here(self, entry: Checked) -> Checked | None:
        """Return an entry's parent in this file. One that names its own slug extends the mode that it overrides."""
        if entry.extension is None or entry.extension.parent == entry.slug:
            return None
        return self._entries.get(entry.extension.parent)

    def _unreachable(self, entry: Checked) -> Problem | None:
        chain = [entry]
        while parent := self._parent_here(chain[-1]):
            if parent is entry:
                circle = " extends ".join(quoted(each.slug or "") for each in (*chain, entry))
                return Problem("invalid-parent", entry.parent_span, f"These modes form a circle: {circle}")
            if any(parent is each for each in chain):  # the circle is its parent's error
                return None
            if len(chain) > limits.ANCESTORS:
                summary = f"A mode is limited to {limits.ANCESTORS} ancestors in its file"
                return Problem("too-large", entry.parent_span, summary)
            chain.append(parent)
        return None

    def _extended(self, entry: Checked, extension: Extension) -> Mode | Problem:
        slug, span = extension.parent, entry.parent_span
        if here := self._parent_here(entry):
            parent = self.outcome(here).mode or broken(slug)
        elif (beneath := self._find_beneath(slug)) is None:
            return self._missing(entry, slug)
        elif self._has_unnamed and slug != entry.slug:
            return Problem(
                "invalid-parent", span, f"A mode here has no usable slug, and could be {quoted(slug)}"
            )
        else:
            parent = beneath
        if parent.stale:
            return Problem(
                "invalid-parent", span, f"Its parent {quoted(slug)} has an error, so fix that first"
            )
        self._room -= _size(parent)
        if self._room < 0:
            summary = f"A file's modes are limited to {limits.INHERITED_CHARACTERS:,} inherited characters"
            return Problem("too-large", span, summary)
        mode = _applied(extension, parent)
        kept = [quoted(group.name) for group in parent.groups if not extension.own.group(group.name)]
        if kept and "groups" in extension.keys and mode.groups == parent.groups:
            summary = f"Its groups take nothing away: it still has its parent's {series(kept)}"
            self.warnings.append(Problem("ignored-restriction", span, summary, "warning"))
        if any(
            len(each.under(key)) > limits.PATTERNS
            for each in (mode.deny, mode.deny.asked)
            for key in DENY_KEYS
        ):
            return Problem(
                "too-large", span, f"With its parent's, a list is limited to {limits.PATTERNS:,} entries"
            )
        return mode

    def _missing(self, entry: Checked, slug: str) -> Problem:
        span = entry.parent_span
        if slug == entry.slug:
            return Problem("invalid-parent", span, "A mode cannot extend itself, unless it overrides another")
        others = [each for each in list(self._entries)[-_SUGGESTED_AMONG:] if each != entry.slug]
        meant = nearest(slug, [*others, *BUILTINS])
        summary = (
            f"No mode of this file, and no global or built-in one, is {as_typed(slug)}{did_you_mean(meant)}"
        )
        edit = Edit(span, meant) if meant and span.end - span.start == len(slug) else None
        return Problem(
            "invalid-parent", span, summary, fixes=fix(f'Change to "{meant}"', edit, is_safe=False)
        )


_applied = lru_cache(maxsize=limits.MODES)(Extension.applied_to)  # a keystroke changes few of them


@lru_cache(maxsize=256)
def _size(mode: Mode) -> int:
    return len(str(mode.as_written()))

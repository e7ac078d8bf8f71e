"""Problems that a file has only in its surroundings. The facts about those are passed in."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lsp_server.diagnostics.problems import Problem, fix
from lsp_server.diagnostics.report import Findings
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest, nearest_mode
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.deny import Deny
from lsp_server.model.grants import needing_trust
from lsp_server.model.modes import PROJECT_FILES, Mode
from lsp_server.model.words import quoted, series
from lsp_server.syntax.edits import Edit
from lsp_server.syntax.tree import Span

_RULES_NAME = re.compile(r"(?:\.roo/rules|\.kilocode/rules|\.roorules|\.clinerules)-(.+)")


class Neighbours(NamedTuple):
    """What stands beside a modes file, and bears on it."""

    name: str  # its own
    rules_paths: tuple[str, ...] = ()  # relative to its folder
    ignore_files: tuple[tuple[str, Deny], ...] = ()  # by name
    has_rival: bool = False  # the project has both kinds of modes file, and they differ


def shadowed_file(findings: Findings, neighbours: Neighbours) -> Iterator[Problem]:
    if neighbours.has_rival:
        read, unread = map(quoted, PROJECT_FILES)
        summary = (
            f"{read} and {unread} are both here, and differ. Only {read} is read: move the modes into it"
        )
        yield Problem("shadowed-file", findings.key or Span(0, 0), summary, "warning")


def unknown_default(findings: Findings, others: Callable[[], Iterable[Mode]]) -> Iterator[Problem]:
    """Report a `defaultMode` that names no mode. `others` gives those that the file does not define."""
    default, own = findings.default_mode, {entry.slug for entry in findings.entries}
    if default is None or default.slug is None or default.slug in own or default.slug in BUILTINS:
        return
    modes = [*findings.modes, *others()]
    if all(mode.slug != default.slug for mode in modes):
        yield unknown_mode(default.slug, default.span, modes, "so a new session can only read")


def unknown_mode(slug: str, span: Span, modes: Iterable[Mode], effect: str) -> Problem:
    meant = nearest_mode(slug, modes)
    summary = f"No mode has the slug {as_typed(slug)}, {effect}{did_you_mean(meant)}"
    edit = Edit(span, meant) if meant and span.end - span.start == len(slug) else None
    # Spelt right, it may grant more.
    return Problem("unknown-mode", span, summary, "warning", fix(f'Change to "{meant}"', edit, is_safe=False))


def orphan_rules(
    findings: Findings, paths: Iterable[str], is_global: Callable[[str], bool]
) -> Iterator[Problem]:
    """Report rules that no mode will ever read. `paths` are relative to the workspace."""
    owners = {path: found[1] for path in paths if (found := _RULES_NAME.fullmatch(path))}
    if findings.key is None or not owners:
        return
    own = {entry.slug: entry.slug_span for entry in findings.entries if entry.slug}
    without_rules = own.keys() - owners.values()
    for path, slug in owners.items():
        if slug not in own and slug not in BUILTINS and not is_global(slug):
            meant = nearest(slug, without_rules)
            advice = f": was it meant for {quoted(meant)}?" if meant else ""
            summary = (
                f"No mode has the slug {quoted(slug)}, so the rules in {quoted(path)} are never read{advice}"
            )
            span = own[meant] if meant else findings.key
            yield Problem("orphan-rules", span, summary, "warning")


def needs_trust(findings: Findings, is_trusted: Callable[[Mode], bool]) -> Iterator[Problem]:
    """Report what a project's mode asks for and does not get, until the user trusts it."""
    for entry in findings.entries:
        if entry.mode and (withheld := needing_trust(entry.mode)) and not is_trusted(entry.mode):
            summary = f"Until you trust this project's modes, this one may not {series(withheld, 'or')}"
            yield Problem("needs-trust", entry.slug_span, summary, "information")


def default_needs_trust(findings: Findings, is_withheld: Callable[[str], bool]) -> Iterator[Problem]:
    default = findings.default_mode
    if default and default.slug and is_withheld(default.slug):
        summary = "This grants more than your own default, so it waits until you trust this project's modes"
        yield Problem("needs-trust", default.span, summary, "information")

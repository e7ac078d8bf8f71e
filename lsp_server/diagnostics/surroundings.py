"""Problems that a file has only in its surroundings. The facts about those are passed in."""

import re
from collections.abc import Callable, Iterable, Iterator

from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.report import Findings
from lsp_server.diagnostics.spelling import nearest
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.grants import needing_trust
from lsp_server.model.modes import Mode
from lsp_server.model.words import quoted, series

_RULES_NAME = re.compile(r"(?:\.roo/rules|\.roorules|\.clinerules)-(.+)")


def orphan_rules(
    findings: Findings, paths: Iterable[str], is_global: Callable[[str], bool]
) -> Iterator[Problem]:
    """Rules that no mode will ever read. `paths` are relative to the workspace."""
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
    """What a project's mode asks for and does not get, until the user trusts it."""
    for entry in findings.entries:
        if entry.mode and (withheld := needing_trust(entry.mode)) and not is_trusted(entry.mode):
            summary = f"Until you trust this project's modes, this one may not {series(withheld, 'or')}"
            yield Problem("needs-trust", entry.slug_span, summary, "information")

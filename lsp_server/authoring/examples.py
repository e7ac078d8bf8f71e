"""Trying the `examples` of a modes file. Each is decided by that file and its ignore files, and none is run."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice

from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.report import Example, Findings
from lsp_server.diagnostics.surroundings import Neighbours
from lsp_server.diagnostics.wildcards import regex_of
from lsp_server.model import limits
from lsp_server.model.deny import UNREADABLE, DenyKey, DenySource
from lsp_server.model.modes import Mode
from lsp_server.policy.by_name import ROOT, context_by_name
from lsp_server.policy.calls import Call, Decision, change_of
from lsp_server.policy.decide import decide_under

Matches = Callable[[str, str], bool]

_WORD = re.compile(r"""[^\s"';|&<>()]+""")


def failed_examples(findings: Findings, neighbours: Neighbours, matches: Matches) -> Iterator[Problem]:
    if findings.deny is None:  # it has an error, so every example would seem denied
        return
    examples = _with_modes(findings, neighbours)
    shared = _shared_denies(findings, neighbours)
    for mode, example in islice(examples, limits.EXAMPLES):
        decision = _decided(mode, shared, findings.readers, example.key, example.text, matches)
        if decision.rule == "regex-timeout":
            yield _failure(example, f"{decision.reason} No later example is tried")
            return
        if fault := _fault(example, decision):
            yield _failure(example, f"{fault}. {decision.reason}")
    for _, example in islice(examples, 1):
        summary = f"A file is limited to {limits.EXAMPLES:,} examples. From here on none is tried"
        yield Problem("too-large", example.span, summary, tolerated=True)


def decision_at(offset: int, findings: Findings, neighbours: Neighbours, matches: Matches) -> Decision | None:
    """Return the decision on the example at `offset`, if its mode loads."""
    for mode, example in _with_modes(findings, neighbours):
        if example.span.touches(offset):
            return _decided(
                mode,
                _shared_denies(findings, neighbours),
                findings.readers,
                example.key,
                example.text,
                matches,
            )
    return None


def _fault(example: Example, decision: Decision) -> str | None:
    is_denied = decision.decision == "deny"
    match example.expected:
        case "deny" if not is_denied:
            return "This should be denied, but is not"
        case "allow" if is_denied:
            return "This should be allowed, but is denied"
        case "allow" if decision.rule == "asked":
            return "This should be allowed, but always asks"
        case "ask" if not decision.mandatory:
            return f"This should always ask, but {'is denied' if is_denied else 'need not'}"
    return None


def _failure(example: Example, summary: str) -> Problem:
    return Problem("failed-example", example.span, summary.removesuffix("."), tolerated=True)


def _with_modes(findings: Findings, neighbours: Neighbours) -> Iterator[tuple[Mode, Example]]:
    for entry in findings.entries:
        if entry.examples and entry.mode:
            groups = entry.mode.groups  # with their descriptions, which a denial quotes
            mode = entry.mode.without_text()._replace(
                groups=groups, source="project", path=f"{ROOT}/{neighbours.name}"
            )
            yield from ((mode, example) for example in entry.examples)


def _shared_denies(findings: Findings, neighbours: Neighbours) -> tuple[DenySource, ...]:
    ignored = (DenySource(deny, name, ROOT, "ignore file") for name, deny in neighbours.ignore_files)
    return DenySource(findings.deny or UNREADABLE, neighbours.name, ROOT), *ignored


@lru_cache(maxsize=2 * limits.EXAMPLES)  # a keystroke changes few of them
def _decided(
    mode: Mode,
    shared: Sequence[DenySource],
    readers: tuple[str, ...],
    key: DenyKey,
    text: str,
    matches: Matches,
) -> Decision:
    server, _, tool = text.partition("/")
    folders = [word for word in _WORD.findall(text) if word.endswith("/")]
    calls = {
        "read": Call("read_file", (text,)),
        "edit": change_of(text, [mode]),
        "command": Call("execute_command", command=text, wraps_freely=False),
        "mcp": Call("use_mcp_tool", server=server, mcp_tool=tool),
    }
    context = context_by_name(shared, regex_of, matches, folders=folders)
    settings = context.settings._replace(read_only_commands=readers)
    return decide_under([mode], calls[key], context._replace(settings=settings))

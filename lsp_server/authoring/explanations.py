"""Markdown about each part of a modes file."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from lsp_server.diagnostics.schema import Schema
from lsp_server.model import tools
from lsp_server.model.grants import abilities
from lsp_server.model.modes import Mode
from lsp_server.model.words import counted, one_line, series
from lsp_server.policy.calls import Decision

INVALID_MODE = "This mode does not load, because it has an error."

_SAMPLES = 5
_MARKS = re.compile(r"(`+) ?(.*?) ?\1(?!`)|\*\*")


def code(text: str, limit: int = 300) -> str:
    """Return text from a file, in a span that no Markdown can get out of."""
    line = one_line(text, limit)
    fence = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    return f"{fence} {line} {fence}" if len(fence) > 1 or not line else f"`{line}`"


def as_plain_text(markdown: str) -> str:
    """Drop the marks that these explanations use. What stands in a code span is kept as it is."""
    return _MARKS.sub(lambda found: found[2] or "", markdown)


def of_key(key: str, about: Mapping[str, Any]) -> str:
    hosts = about.get("x-hosts")
    readers = (
        f"Honoured by {series(['agent-modes', *hosts])}."
        if hosts
        else "Honoured by agent-modes; Roo Code ignores it."
    )
    return f"**{key}**\n\n{about['description']}\n\n{readers}"


def of_group(name: str, schema: Schema) -> str:
    return f"**{name}**\n\n{schema.groups[name]}\n\nTools: {', '.join(map(code, tools.GROUPS[name]))}"


def of_tool(name: str) -> str:
    return f"**{name}**\n\nA tool of the `{tools.GROUP_OF[name]}` group."


def of_mode(mode: Mode, overridden: Mode | None) -> str:
    granted = [f"- {_with_limits_as_code(each)}" for each in abilities([mode])] or ["- use no tool group"]
    parts = [f"In {code(mode.name)} an agent may:", "\n".join(granted)]
    if mode.ancestors:
        texts = {"Role": mode.role_definition, "Instructions": mode.custom_instructions}
        parts.append(f"It extends {', which extends '.join(map(code, mode.ancestors))}.")
        parts += [f"{label}: {code(text, 1_000)}" for label, text in texts.items() if text]
    if overridden:
        source = "built-in" if overridden.source == "builtin" else overridden.source
        parts.append(f"It overrides the {source} mode {code(overridden.name)}.")
    return "\n\n".join(parts)


def _with_limits_as_code(ability: str) -> str:
    words, _, limits = ability.partition(" (")
    return f"{words}: {code(limits[:-1])}" if limits else words


def of_decision(decision: Decision) -> str:
    verdict = {"allow": "Allowed", "ask": "Allowed once approved", "deny": "Denied"}[decision.decision]
    return f"**{verdict}** (`{decision.decision}`, by the rule `{decision.rule}`)\n\n{code(decision.reason, 1_000)}"


def of_matches(matching: Sequence[str], total: int, *, is_partial: bool) -> str:
    among = (
        f"the first {total:,} files of the workspace"
        if is_partial
        else f"the workspace's {counted(total, 'file')}"
    )
    samples = [f"- {code(path)}" for path in matching[:_SAMPLES]]
    if len(matching) > _SAMPLES:
        samples.append("- …")
    return "\n\n".join(filter(None, [f"Matches {len(matching):,} of {among}.", "\n".join(samples)]))

"""The form of `extends`. Whether the parent exists depends on other modes and files."""

from collections.abc import Iterator, Mapping
from typing import Any

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import ROO, Problem
from lsp_server.model.extension import REQUIRED_KEYS, Extension
from lsp_server.model.modes import Mode


def extends(entry: Entry) -> Iterator[Problem]:
    """Report a mode that is whole only with its parent, which Roo Code does not look up."""
    pair = entry.node.pair("extends")
    if pair and not entry.data.keys() >= REQUIRED_KEYS:
        summary = (
            'Only agent-modes reads "extends". For other programs, `agent-modes export` writes whole modes'
        )
        yield Problem("missing-key", pair.key.span, summary, "hint", refused_by=ROO)


def extension_of(definition: Mapping[str, Any]) -> Extension:
    own = Mode.from_definition({"name": definition["slug"], "groups": [], **definition})
    return Extension(definition["extends"], own, frozenset(definition))

from collections.abc import Iterator
from dataclasses import replace

from lsp_server.diagnostics.deny_entries import fault_of
from lsp_server.diagnostics.document import Document, Entry
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.rules.shape import shape
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.model import limits
from lsp_server.model.deny import DENY_KEYS, Deny
from lsp_server.model.words import series
from lsp_server.syntax.tree import List, Map, Pair

_SYNONYMS = {"write": "edit", "bash": "command", "shell": "command"}


def deny(entry: Entry) -> Iterator[Problem]:
    """Report a list or an entry that would be ignored, and so let through what it was meant to stop."""
    lists = entry.node.at("deny")
    if not isinstance(lists, Map):
        return
    for pair in lists.pairs:
        if pair.name not in DENY_KEYS:
            meant = nearest(pair.name, DENY_KEYS) or _SYNONYMS.get(pair.name)
            yield _misspelt(entry.document, lists, pair, meant)
        elif isinstance(pair.value, List) and len(pair.value.items) > limits.PATTERNS:
            yield Problem("too-large", pair.key.span, f"A list is limited to {limits.PATTERNS:,} entries")
        elif isinstance(pair.value, List):
            for item in pair.value.items:
                if item.string and (fault := fault_of(pair.name, item.string)):
                    yield Problem("invalid-value", entry.document.headline(item), fault)


def deny_for_every_mode(document: Document, root: Map) -> tuple[Deny | None, list[Problem]]:
    """Check the `deny` at the top of a file. Its lists are None if they have an error."""
    problems = [_misspelt(document, root, pair, "deny") for pair in root.pairs if is_misspelt_deny(pair)]
    if pair := root.pair("deny"):
        # It has the shape of a mode's own, so it is checked as a mode that has nothing else.
        entry = Entry(document, replace(root, pairs=[pair]))
        problems += [*(each for each in shape(entry) if each.code != "missing-key"), *deny(entry)]
    return None if problems else Deny.from_definition(pair and pair.value.data()), problems


def is_misspelt_deny(pair: Pair) -> bool:
    return pair.name != "deny" and nearest(pair.name, ["deny", "denied"]) is not None


def _misspelt(document: Document, parent: Map, pair: Pair, meant: str | None) -> Problem:
    advice = did_you_mean(meant) or f": the lists are {series(DENY_KEYS)}"
    fixes = document.respelling(pair.key, meant, parent)
    summary = f"{as_typed(pair.name)} would be ignored, and its restriction lifted{advice}"
    return Problem("misspelt-restriction", pair.key.span, summary, fixes=fixes)

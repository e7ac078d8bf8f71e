from collections.abc import Iterator
from dataclasses import replace

from lsp_server.diagnostics.deny_entries import fault_of
from lsp_server.diagnostics.document import Document, Entry
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.rules.shape import shape
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.model import limits
from lsp_server.model.deny import DENY_KEYS, LIST_KEYS, Deny
from lsp_server.model.words import series
from lsp_server.syntax.tree import List, Map, Pair

_SYNONYMS = {"write": "edit", "bash": "command", "shell": "command"}


def deny(entry: Entry) -> Iterator[Problem]:
    """Report a list or an entry that would be ignored, and so let through what it was meant to stop."""
    for lists in map(entry.node.at, LIST_KEYS):
        if isinstance(lists, Map):
            yield from _in_lists(entry, lists)


def _in_lists(entry: Entry, lists: Map) -> Iterator[Problem]:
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
    """Check the `deny` and the `ask` at the top of a file. Their lists are None if they have an error."""
    problems = [
        _misspelt(document, root, pair, meant) for pair in root.pairs if (meant := misspelt_list(pair.name))
    ]
    # They have the shape of a mode's own, so they are checked as a mode that has nothing else.
    entry = Entry(document, replace(root, pairs=[pair for pair in root.pairs if pair.name in LIST_KEYS]))
    problems += [*(each for each in shape(entry) if each.code != "missing-key"), *deny(entry)]
    return None if problems else Deny.from_keys(entry.data), problems


def misspelt_list(key: str) -> str | None:
    """Return "deny" or "ask", if a key at the top of a file is a typo for it."""
    if key in LIST_KEYS:
        return None
    return "deny" if nearest(key, ["deny", "denied"]) else nearest(key, ["ask"])


def _misspelt(document: Document, parent: Map, pair: Pair, meant: str | None) -> Problem:
    advice = did_you_mean(meant) or f": the lists are {series(DENY_KEYS)}"
    fixes = document.respelling(pair.key, meant, parent)
    summary = f"{as_typed(pair.name)} would be ignored, and its restriction lifted{advice}"
    return Problem("misspelt-restriction", pair.key.span, summary, fixes=fixes)

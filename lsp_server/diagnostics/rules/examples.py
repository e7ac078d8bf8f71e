"""The form of a mode's `examples`. A mistake in them never keeps the mode from loading."""

from collections.abc import Iterator
from typing import get_args

from lsp_server.diagnostics.document import Document, Entry
from lsp_server.diagnostics.problems import Problem
from lsp_server.diagnostics.report import Example
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.model.deny import DENY_KEYS
from lsp_server.model.rules import Verdict
from lsp_server.syntax.tree import List, Map, Node, Pair

_LISTS: tuple[Verdict, ...] = get_args(Verdict)
_FORMS = "{read: PATH}, {edit: PATH}, {command: TEXT} or {mcp: SERVER/TOOL}"


def malformed_examples(entry: Entry) -> Iterator[Problem]:
    """Report an example that cannot be tried. If it were skipped, it would seem to pass."""
    return (each for each in _read(entry) if isinstance(each, Problem))


def examples_of(entry: Entry) -> tuple[Example, ...]:
    return tuple(each for each in _read(entry) if isinstance(each, Example))


def _read(entry: Entry) -> Iterator[Example | Problem]:
    examples, document = entry.node.pair("examples"), entry.document
    if examples is None:
        return
    if not isinstance(examples.value, Map):  # some files use this key for prose
        summary = '"examples" is ignored unless it holds the lists "allow", "ask" or "deny"'
        yield Problem("wrong-type", examples.key.span, summary, "warning")
        return
    for pair in examples.value.pairs:
        expected = next((each for each in _LISTS if each == pair.name), None)
        if expected is None:
            yield _unknown_list(document, examples.value, pair)
        elif isinstance(pair.value, List):
            yield from (_example(document, item, expected) for item in pair.value.items)
        elif pair.value.data() is not None:
            yield Problem("wrong-type", pair.key.span, f'"{pair.name}" must be a list', tolerated=True)


def _unknown_list(document: Document, parent: Map, pair: Pair) -> Problem:
    meant = nearest(pair.name, _LISTS) or {"allowed": "allow", "denied": "deny"}.get(pair.name)
    advice = did_you_mean(meant) or ': the lists are "allow", "ask" and "deny"'
    summary = f"The examples under {as_typed(pair.name)} are never tried{advice}"
    if meant is None:
        return Problem("unknown-key", pair.key.span, summary, "warning")
    fixes = document.respelling(pair.key, meant, parent)
    return Problem("invalid-value", pair.key.span, summary, fixes=fixes, tolerated=True)


def _example(document: Document, item: Node, expected: Verdict) -> Example | Problem:
    span = document.headline(item)
    if not isinstance(item, Map) or len(item.pairs) != 1:
        return Problem("invalid-value", span, f"An example is one of {_FORMS}", tolerated=True)
    [pair] = item.pairs
    key, text = next((key for key in DENY_KEYS if key == pair.name), None), pair.value.string
    if key is None:
        meant = nearest(pair.name, DENY_KEYS)
        advice = did_you_mean(meant) or f": write {_FORMS}"
        summary = f"{as_typed(pair.name)} is not a kind of example{advice}"
        fixes = document.respelling(pair.key, meant)
        return Problem("invalid-value", pair.key.span, summary, fixes=fixes, tolerated=True)
    if not (text and text.strip()):
        return Problem("invalid-value", span, f'"{key}" must be followed by text', tolerated=True)
    if key == "edit" and text.endswith("/"):
        summary = "Name a file in this folder, since a mode may allow some of its files and deny others"
        return Problem("invalid-value", span, summary, tolerated=True)
    server, _, tool = text.partition("/")
    if key == "mcp" and not (server and tool):
        summary = 'Write the server and the tool, as in "github/get_issue"'
        return Problem("invalid-value", span, summary, tolerated=True)
    return Example(expected, key, text, span)

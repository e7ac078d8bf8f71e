import re

from lsp_server.diagnostics.document import Document
from lsp_server.diagnostics.problems import ROO, Fix, Problem, fix
from lsp_server.diagnostics.rules.stray_text import stray_text
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.syntax.edits import Edit, insertion
from lsp_server.syntax.lines import column, line_break
from lsp_server.syntax.tree import List, Map, Node, Pair, Span

_KEY = "customModes"


def missing_wrapper(document: Document, root: Node | None) -> Problem:
    """Report modes that are not in a top-level `customModes` list."""
    text = document.text
    summary = f'Modes must be in a list under the top-level key "{_KEY}"'
    if root is None or root.data() is None:
        ending = "" if text.endswith("\n") else line_break(text)
        empty = insertion(len(text), f"{ending}{_KEY}: []{line_break(text)}")
        bare = root is None or root.start == root.end
        return _problem(Span(0, 1), summary, fix("Add an empty list", empty if bare else None))
    if pair := root.pair(_KEY):
        if pair.value.data() is None:
            emptied = Edit(pair.value.span, " []" if pair.value.start == pair.value.end else "[]")
            return _problem(pair.key.span, f'"{_KEY}" must be a list', fix("Make it an empty list", emptied))
        listed = _wrapped(document, pair.value, "[{}]", "- ") if pair.value.at("slug") else None
        return _problem(pair.key.span, f'"{_KEY}" must be a list of modes', fix("Make it a list", listed))
    if cause := stray_text(document, None):
        return cause
    pairs = root.pairs if isinstance(root, Map) else []
    for pair in pairs:
        if isinstance(pair.value, List) and (nearest(pair.name, [_KEY]) or pair.value.at(0, "slug")):
            return _misspelt(document, pair, _KEY)
    if len(pairs) == 1 and nearest(pairs[0].name, ["defaultMode"]):
        return _misspelt(document, pairs[0], "defaultMode")
    wrapper = None
    if isinstance(root, List) and root.at(0, "slug"):
        wrapper = _wrapped(document, root, f'{{"{_KEY}": {{}}}}', f"{_KEY}:\n  ")
    elif root.at("slug"):
        wrapper = _wrapped(document, root, f'{{"{_KEY}": [{{}}]}}', f"{_KEY}:\n  - ")
    return _problem(document.headline(root), summary, fix(f'Put it under "{_KEY}"', wrapper))


def _misspelt(document: Document, pair: Pair, meant: str) -> Problem:
    fixes = document.respelling(pair.key, meant)
    return _problem(pair.key.span, f"No host reads {as_typed(pair.name)}{did_you_mean(meant)}", fixes)


def _problem(span: Span, summary: str, fixes: tuple[Fix, ...]) -> Problem:
    return Problem("missing-wrapper", span, summary, fixes=fixes, refused_by=ROO)


def _wrapped(document: Document, node: Node, brackets: str, opening: str) -> Edit:
    """Put `node` in the place of the `{}` in `brackets`, or else indent it after `opening`."""
    text, source = document.text, node.span.of(document.text)
    if isinstance(node, Map | List) and node.layout != "block":
        return Edit(node.span, brackets.replace("{}", source))
    margin = " " * len(opening.rpartition("\n")[2])
    opening = opening.replace("\n", line_break(text) + " " * column(text, node.start))
    return Edit(node.span, opening + re.sub(r"\n(?=[^\r\n])", f"\n{margin}", source))

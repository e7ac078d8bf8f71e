from collections.abc import Iterator

from lsp_server.diagnostics.problems import ROO, Problem
from lsp_server.model.words import quoted
from lsp_server.syntax.tree import Map, Pair, Parsed


def duplicate_key(parsed: Parsed, *, json_fallback: bool) -> Iterator[Problem]:
    """Report a key that is set twice in JSON, where the last wins. In YAML the parser reports it."""
    if not (parsed.root and parsed.is_json):
        return
    for node in parsed.root.walk():
        if not isinstance(node, Map):
            continue
        first: dict[str, Pair] = {}
        for pair in node.pairs:
            if (earlier := first.setdefault(pair.name, pair)) is pair:
                continue
            span, related = pair.key.span, earlier.key.span
            summary = f"{quoted(pair.name)} is already set above"
            if json_fallback and parsed.is_strict_json:
                yield Problem(
                    "duplicate-key", span, f"{summary}; only the last counts", "warning", related=related
                )
            else:
                yield Problem("syntax", span, summary, related=related, refused_by=ROO)

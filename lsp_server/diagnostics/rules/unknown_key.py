from collections.abc import Iterator

from lsp_server.diagnostics.document import Document, Entry
from lsp_server.diagnostics.problems import Problem, fix
from lsp_server.diagnostics.rules.deny import misspelt_list
from lsp_server.diagnostics.schema import Keys, restricting
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.model.words import quoted
from lsp_server.syntax.edits import removal
from lsp_server.syntax.tree import Map, Pair

_NARROW_A_PARENT = ("groups", "autoRun", "fullAutoRun")


def unknown_key(entry: Entry) -> Iterator[Problem]:
    """Report a key that hosts ignore. A typo in a restricting key lifts the restriction."""
    schema = entry.document.schema
    if isinstance(entry.node, Map):
        yield from _unknown(entry, entry.node, schema.mode_keys, elsewhere=schema.option_keys)
    for group in entry.groups:
        if group.options:
            yield from _unknown(entry, group.options, schema.option_keys, elsewhere=schema.mode_keys)


def unknown_top_keys(document: Document, root: Map) -> Iterator[Problem]:
    seen = set(document.schema.file_keys)  # a repeat is reported as a duplicate
    for at, pair in enumerate(root.pairs):
        if pair.name not in seen and not misspelt_list(pair.name):
            seen.add(pair.name)
            yield _ignored(document, root, at, nearest(pair.name, document.schema.file_keys))


def _unknown(entry: Entry, node: Map, keys: Keys, elsewhere: Keys) -> Iterator[Problem]:
    for at, pair in enumerate(node.pairs):
        if pair.name in keys:
            continue
        if pair.name.startswith(("//", "/*")):
            yield _comment(pair, keys)
            continue
        name, meant = as_typed(pair.name), nearest(pair.name, keys)
        is_required = meant == "slug" or (
            meant in entry.document.schema.required and not node.pair("extends")
        )
        if is_required and node.pair(meant or "") is None:
            continue  # reported as the key that is missing
        if meant in restricting(keys) or (meant in _NARROW_A_PARENT and node.pair("extends")):
            summary = f"{name} would be ignored, and its restriction lifted{did_you_mean(meant)}"
            fixes = entry.document.respelling(pair.key, meant, node)
            yield Problem("misspelt-restriction", pair.key.span, summary, fixes=fixes)
        elif misplaced := nearest(pair.name, restricting(elsewhere)):
            group = elsewhere[misplaced].get("x-group")
            home = f'in the options of the "{group}" group' if group else 'on the mode, beside "groups"'
            summary = f"{name} restricts nothing here: it belongs {home}"
            yield Problem("ignored-restriction", pair.key.span, summary, "warning")
        else:
            yield _ignored(entry.document, node, at, meant)


def _ignored(document: Document, node: Map, at: int, meant: str | None) -> Problem:
    pair = node.pairs[at]
    summary = f"{as_typed(pair.name)} is not a known key, and is ignored{did_you_mean(meant)}"
    fixes = document.respelling(pair.key, meant, node)
    if meant in ("autoRun", "fullAutoRun"):  # spelt right, these grant more
        fixes = tuple(each._replace(is_safe=False) for each in fixes)
    if not (fixes or document.has_anchors):
        fixes = fix(f"Remove {quoted(pair.name)}", removal(document.text, node, at), is_safe=False)
    return Problem("unknown-key", pair.key.span, summary, "warning", fixes)


def _comment(pair: Pair, keys: Keys) -> Problem:
    """Read as YAML, a comment in JSON joins the key after it."""
    summary = "JSON has no comments: this one is read as part of the next key, which is then ignored"
    if any(f'"{key}"' in pair.name for key in restricting(keys)):
        return Problem("misspelt-restriction", pair.key.span, f"{summary}, and its restriction lifted")
    return Problem("unknown-key", pair.key.span, summary, "warning")

from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry
from lsp_server.diagnostics.problems import Problem, fix
from lsp_server.diagnostics.schema import Keys, restricting
from lsp_server.diagnostics.spelling import as_typed, did_you_mean, nearest
from lsp_server.syntax.tree import Map, Pair


def unknown_key(entry: Entry) -> Iterator[Problem]:
    """Hosts ignore a key that they do not know, so a typo in a restricting key lifts the restriction."""
    schema = entry.document.schema
    if isinstance(entry.node, Map):
        yield from _unknown(entry, entry.node, schema.mode_keys, elsewhere=schema.option_keys)
    for group in entry.groups:
        if group.options:
            yield from _unknown(entry, group.options, schema.option_keys, elsewhere=schema.mode_keys)


def _unknown(entry: Entry, node: Map, keys: Keys, elsewhere: Keys) -> Iterator[Problem]:
    for pair in node.pairs:
        if pair.name in keys:
            continue
        if pair.name.startswith(("//", "/*")):
            yield _comment(pair, keys)
            continue
        name, meant = as_typed(pair.name), nearest(pair.name, keys)
        is_free = meant is not None and node.pair(meant) is None
        if is_free and meant in entry.document.schema.required:
            continue  # reported as the key that is missing
        fixes = fix(f'Change to "{meant}"', entry.document.rewrite(pair.key, meant) if is_free else None)
        if meant in restricting(keys):
            summary = f"{name} would be ignored, and its restriction lifted{did_you_mean(meant)}"
            yield Problem("misspelt-restriction", pair.key.span, summary, fixes=fixes)
        elif misplaced := nearest(pair.name, restricting(elsewhere)):
            group = elsewhere[misplaced].get("x-group")
            home = f'in the options of the "{group}" group' if group else 'on the mode, beside "groups"'
            summary = f"{name} restricts nothing here: it belongs {home}"
            yield Problem("ignored-restriction", pair.key.span, summary, "warning")
        else:
            summary = f"{name} is not a known key, and is ignored{did_you_mean(meant)}"
            # A key such as `autoRun` grants more once it is spelt right.
            fixes = tuple(each._replace(certain=meant not in ("autoRun", "fullAutoRun")) for each in fixes)
            yield Problem("unknown-key", pair.key.span, summary, "warning", fixes)


def _comment(pair: Pair, keys: Keys) -> Problem:
    """Read as YAML, a comment in JSON joins the key after it."""
    summary = "JSON has no comments: this one is read as part of the next key, which is then ignored"
    if any(f'"{key}"' in pair.name for key in restricting(keys)):
        return Problem("misspelt-restriction", pair.key.span, f"{summary}, and its restriction lifted")
    return Problem("unknown-key", pair.key.span, summary, "warning")

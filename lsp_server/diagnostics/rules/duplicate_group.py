from collections.abc import Iterator

from lsp_server.diagnostics.document import Entry, GroupEntry
from lsp_server.diagnostics.patterns import compile_error
from lsp_server.diagnostics.problems import ROO, Fix, Problem, fix
from lsp_server.syntax.edits import Edit, removal

_FIXED_AT_MOST = 100  # working out a fix takes longer the longer the list


def duplicate_group(entry: Entry) -> Iterator[Problem]:
    """Report a group that is listed twice. Roo Code drops `browser` before it looks, so that one may be."""
    first: dict[str, GroupEntry] = {}
    for group in entry.groups:
        name = group.name.string
        if name is None or name == "browser" or name not in entry.document.schema.groups:
            continue
        if (earlier := first.setdefault(name, group)) is not group:
            yield Problem(
                "duplicate-group",
                group.name.span,
                f'"{name}" is already one of this mode\'s groups',
                fixes=_merge(entry, earlier, group) if group.position < _FIXED_AT_MOST else (),
                related=earlier.name.span,
                refused_by=ROO,
            )


def _merge(entry: Entry, earlier: GroupEntry, later: GroupEntry) -> tuple[Fix, ...]:
    def without(group: GroupEntry) -> Edit | None:
        return removal(entry.document.text, entry.node.at("groups") or entry.node, group.position)

    if earlier.node.data() == later.node.data():
        return fix("Remove the repeat", without(later))
    if earlier.node.string or later.node.string:
        return fix("Keep the one with options", without(earlier if earlier.node.string else later))
    patterns = [node for group, node, text in entry.patterns if group in (earlier, later) and text]
    either = "|".join(node.string or "" for node in patterns)
    if len(patterns) < 2 or compile_error(either):
        return ()
    # The author may have meant that both must hold, so this one needs a look.
    joined = entry.document.rewrite(patterns[0], either)
    return fix("Allow the files of either pattern", joined, without(later), is_safe=False)

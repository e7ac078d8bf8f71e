"""From the definition that a client saves to an entry of a modes file."""

from collections.abc import Mapping
from typing import Any

from lsp_server.mode_files import rewriting
from lsp_server.model.modes import Mode, Scope
from lsp_server.protocol import views
from lsp_server.system import saving
from lsp_server.workspace.workspace import Workspace

_DEFAULTS = Mode("", "").definition()


def as_entry(workspace: Workspace, given: Mapping[str, Any], scope: Scope) -> Mapping[str, Any]:
    """Return the entry to write.

    A client may send back a `Mode` that it was given. That holds effective values, such as this workspace's
    auto-run, so only what the client changed is written.
    """
    if "actionId" not in given:
        return given
    catalog, slug = workspace.state().catalog, str(given.get("slug"))
    own = next((mode for mode in catalog.definitions(slug) if mode.source == scope), None)
    if own is None:
        unchanged = _DEFAULTS | {"groups": None} | {key: given.get(key) for key in ("autoRun", "fullAutoRun")}
        return _with_changes({}, given, unchanged)
    written = rewriting.entries_as_read(saving.read_text(workspace.file_for(scope)))
    entry: dict[str, Any] = next((each for each in written if rewriting.slug_of(each) == slug), {})
    return _with_changes(entry, given, views.mode(catalog, catalog.effective(own)))


def _with_changes(
    entry: Mapping[str, Any], given: Mapping[str, Any], shown: Mapping[str, object]
) -> dict[str, Any]:
    changed = dict(entry)
    for key in _DEFAULTS:
        if key not in given or given[key] == shown.get(key):
            continue
        if given[key] is None:
            changed.pop(key, None)
        else:
            changed[key] = given[key]
    return changed

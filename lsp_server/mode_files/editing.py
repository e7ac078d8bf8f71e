"""Saving and deleting modes.

A change is first a `Rewrite`, a function of a file's text, so that it can go to the disk or to an editor's buffer.
"""

import os
import re
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain, count
from typing import Any

from anyascii import anyascii

from lsp_server.mode_files import defaults, rewriting
from lsp_server.model.builtins import BUILTINS
from lsp_server.model.modes import Mode, Scope
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import one_line, quoted
from lsp_server.system import saving
from lsp_server.system.saving import FileChange
from lsp_server.workspace.workspace import Workspace

Rewrite = Callable[[str], str]

_ATTEMPTS = 3


def new_mode(workspace: Workspace, name: str, unsaved: Collection[str | None]) -> dict[str, object]:
    """Return the entry of a mode that can only read, with a free slug that is made from its name.

    `unsaved` are the slugs in the editor, which the files may not have yet.
    """
    name = one_line(name)
    stem = "-".join(re.findall("[a-z0-9]+", anyascii(name).lower())) or "mode"
    slugs = chain([stem], (f"{stem}-{number}" for number in count(2)))
    slug = next(each for each in slugs if each not in unsaved and workspace.state().catalog.get(each) is None)
    return {"slug": slug, "name": name, "roleDefinition": f"You are {name}.", "groups": ["read"]}


def validated(workspace: Workspace, definition: Mapping[str, Any], scope: Scope) -> Mode:
    """Return the mode that an entry would be in a scope's file."""
    catalog, path = workspace.state().catalog, workspace.file_for(scope)

    def find_parent(slug: str) -> Mode | None:
        own = next((mode for mode in catalog.definitions(slug) if mode.path == path), None)
        if own and slug != definition.get("slug"):
            return own
        return catalog.parent_beneath(slug) if scope == "project" else BUILTINS.get(slug)

    return rewriting.validated(definition, find_parent)._replace(source=scope, path=path)


def saving_of(workspace: Workspace, definition: Mapping[str, Any], scope: Scope) -> dict[str, Rewrite]:
    validated(workspace, definition, scope)
    path = workspace.file_for(scope)
    if scope == "project" and workspace.root == workspace.process.folders.home and not os.path.exists(path):
        message = (
            "Your home folder is not a project. Open a project's folder, or keep the mode in the global file."
        )
        raise Refusal("unknown-workspace", message)
    return {path: adding([definition], path)}


def adding(definitions: Sequence[rewriting.Definition], path: str) -> Rewrite:
    return lambda text: rewriting.with_modes(text, definitions, as_json=path.endswith(".json"))


def deletion_of(
    workspace: Workspace, slug: str, scope: Scope | None, read: Callable[[str], str] = saving.read_text
) -> dict[str, Rewrite]:
    def rewrite(text: str) -> str:
        return rewriting.without_mode(text, slug)

    scopes: list[Scope] = [scope] if scope else ["project", "global"]
    paths = [workspace.file_for(each) for each in scopes]
    if holders := [path for path in paths if planned(path, read(path), rewrite).after != read(path)]:
        defaults.require_unaffected(
            workspace, slug, holders, project_default=defaults.of_project(workspace, read)
        )
        defaults.require_childless(workspace, slug, holders)
        return dict.fromkeys(holders, rewrite)
    if slug in BUILTINS:
        raise Refusal(
            "protected-mode", f"{quoted(slug)} is built in. To hide it, add it to the setting hidden_modes."
        )
    raise Refusal("unknown-mode", f"There is no {scope or 'project or global'} mode {quoted(slug)}.")


def planned(path: str, text: str, rewrite: Rewrite) -> FileChange:
    try:
        return FileChange(path, text, rewrite(text))
    except Refusal as refusal:
        raise Refusal(refusal.code, f"{path} was left as it is. {refusal}") from None


def write(rewrites: Mapping[str, Rewrite]) -> None:
    """Rewrite files on disk. The caller holds the saving lock, so that our own processes take turns.

    If anything else changes a file meanwhile, its text is rewritten afresh.
    """
    for attempt in range(1, _ATTEMPTS + 1):
        changes = [planned(path, saving.read_text(path), rewrite) for path, rewrite in rewrites.items()]
        try:
            saving.write_all([change for change in changes if change.after != change.before])
        except Refusal as refusal:
            if refusal.code != "file-changed" or attempt == _ATTEMPTS:
                raise
        else:
            return


def emptied(path: str) -> str:
    return '{\n  "customModes": []\n}\n' if path.endswith(".json") else "customModes: []\n"


def back_up(path: str, content: bytes) -> str:
    backup = f"{path}.{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.bak"
    saving.replace(backup, content, expected=b"", like=path)
    return backup


def reset(path: str) -> str | None:
    """Empty a modes file, even a broken one. The caller holds the saving lock.

    Returns the backup's path, if there was anything to keep.
    """
    content = saving.read(path)
    if not content or content == emptied(path).encode():
        return None
    backup = back_up(path, content)
    saving.replace(path, emptied(path).encode(), expected=content)
    return backup

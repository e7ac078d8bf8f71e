"""Trusting a project's modes: what that would give each, and giving it."""

import json
from collections.abc import Iterator

from lsp_server.model.grants import needing_trust
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.store import choices
from lsp_server.system import disk
from lsp_server.workspace.catalog import Catalog, granted_by
from lsp_server.workspace.workspace import Workspace


def candidates(workspace: Workspace) -> Iterator[tuple[Mode, list[str]]]:
    """Yield each project mode, with what trust gives it."""
    catalog = workspace.catalog
    for declared in _declared(catalog):
        gains = needing_trust(declared)
        targets = {rule.partition("->")[2].strip() for rule in catalog.settings.auto_approve}
        if targets & {"*", declared.slug}:
            gains.append("switch to it unasked, where switch.auto_approve says so")
        yield catalog.effective(declared), gains


def basis(workspace: Workspace) -> str:
    """Return a digest of all that would be trusted, to tell whether that is still what the user was shown."""
    return disk.digest(json.dumps([granted_by(mode) for mode in _declared(workspace.catalog)]).encode())


def set_trust(
    workspace: Workspace, *, trusted: bool, shown: str | None = None, only: str | None = None
) -> None:
    """Trust what each project mode, or `only` one, grants now, and nothing that it comes to grant later."""
    with workspace.changing() as state:
        if shown not in (None, basis(workspace)):
            raise Refusal(
                "file-changed", "The project's modes have changed since you saw them, so look again."
            )
        if only is None:
            choices.revoke(state.database, "trust", state.root)
        for mode in _declared(state.catalog):
            if only in (None, mode.slug):
                # False also overrides the trust that a worktree has from its main checkout.
                choices.put(state.database, "trust", state.root, mode.slug, trusted and granted_by(mode))
        workspace.accept_choice()


def _declared(catalog: Catalog) -> list[Mode]:
    usable = (mode for mode in catalog.all if mode.source == "project" and not mode.unavailable)
    return [next(catalog.definitions(mode.slug)) for mode in usable]

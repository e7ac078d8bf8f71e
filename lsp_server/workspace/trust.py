"""Trusting a project's modes: what that would give each, and giving it."""

import json
from collections.abc import Iterator

from lsp_server.catalog.catalog import Catalog, granted_by
from lsp_server.model.grants import gained, needing_trust
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted, series
from lsp_server.store import choices
from lsp_server.system import disk
from lsp_server.workspace.workspace import Workspace


def candidates(workspace: Workspace) -> Iterator[tuple[Mode, list[str]]]:
    """Yield each project mode, and the project's default, with what trust gives it."""
    catalog = workspace.state().catalog
    gains_of = {mode.slug: needing_trust(mode) for mode in _declared(catalog)}
    targets = {rule.partition("->")[2].strip() for rule in catalog.settings.auto_approve}
    for slug, gains in gains_of.items():
        if targets & {"*", slug}:
            gains.append("switch to it unasked, where switch.auto_approve says so")
    default = _default(catalog)
    if default and catalog.exceeds_own_default(next(catalog.definitions(default))):
        more = gained(catalog.own_default, [next(catalog.definitions(default))])
        beyond = "; ".join(more or ["act without asking"])
        gains_of.setdefault(default, []).append(
            f"start in it, which grants more than your own default: {beyond}"
        )
    for slug, gains in gains_of.items():
        mode = catalog.effective(next(catalog.definitions(slug)))
        if slug == default and catalog.is_withheld_default(slug):
            mode = mode._replace(awaits_trust=mode.awaits_trust or "untrusted")
        yield mode, gains
    if readers := catalog.readers:
        commands = series(map(quoted, readers.allowed_commands or ()))
        yield readers, [f"run {commands} in each mode that may read, unconfined, as if they only read"]


def basis(workspace: Workspace) -> str:
    """Return a digest of all that would be trusted, to tell whether that is still what the user was shown."""
    return disk.digest(
        json.dumps([granted_by(mode) for mode in _to_trust(workspace.state().catalog)]).encode()
    )


def set_trust(
    workspace: Workspace, *, trusted: bool, shown: str | None = None, only: str | None = None
) -> None:
    """Trust what each project mode, or `only` one, grants now, and nothing that is added to it later."""
    with workspace.changing() as state:
        if shown not in (None, basis(workspace)):
            raise Refusal(
                "file-changed", "The project's modes have changed since you saw them, so look again."
            )
        if only is None:
            choices.revoke(state.database, "trust", state.root)
        for mode in _to_trust(state.catalog, only):
            # False also overrides the trust that a worktree has from its main checkout.
            choices.put(state.database, "trust", state.root, mode.slug, trusted and granted_by(mode))
        workspace.accept_choice()


def _to_trust(catalog: Catalog, only: str | None = None) -> list[Mode]:
    modes = [mode for mode in _declared(catalog) if only in (None, mode.slug)]
    if (default := _default(catalog)) and only in (None, default):
        modes.append(catalog.as_default(default))
    if catalog.readers and only in (None, catalog.readers.slug):
        modes.append(catalog.readers)
    return modes


def _default(catalog: Catalog) -> str | None:
    slug = catalog.project_default
    return slug if slug and catalog.get(slug) else None


def _declared(catalog: Catalog) -> list[Mode]:
    usable = (mode for mode in catalog.all if mode.source == "project" and not mode.unavailable)
    return [next(catalog.definitions(mode.slug)) for mode in usable]

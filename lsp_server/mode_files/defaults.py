"""Keeping a mode that others depend on from being deleted or renamed away: the default, and a parent.

Dropping the key that names it would put another mode in its place, which may grant more. So the user chooses.
"""

from collections.abc import Callable, Collection
from contextlib import suppress

from lsp_server.diagnostics.check import checker
from lsp_server.model.builtins import with_ceiling
from lsp_server.model.grants import is_wider
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.workspace.workspace import Workspace


def of_project(workspace: Workspace, read: Callable[[str], str]) -> str | None:
    """Return the project's `defaultMode` as `read` gives its file or, if that is broken, the one in force."""
    with suppress(Refusal):
        report = checker().check(read(workspace.file_for("project")), is_project=True)
        if not report.failure:
            return report.default_mode.slug if report.default_mode else None
    return workspace.state().catalog.project_default


def require_unaffected(
    workspace: Workspace, slug: str, paths: Collection[str], *, project_default: str | None
) -> None:
    """Refuse to take `slug` out of the files at `paths` if a default would then name no mode.

    Nor may the project's default pass to an overridden definition that grants more.
    """
    catalog = workspace.state().catalog
    left = (catalog.effective(mode) for mode in catalog.definitions(slug) if mode.path not in paths)
    before, after = catalog.get(slug), next(left, None)
    is_widened = before and after and is_wider(with_ceiling(after), with_ceiling(before))
    if slug == project_default and (after is None or is_widened):
        place = f"defaultMode in {workspace.file_for('project')}"
    elif slug == catalog.settings.default_mode and after is None:
        place = "the setting default_mode"
    else:
        return
    raise Refusal("protected-mode", f"New sessions start in {quoted(slug)}. Change {place} first.")


def require_childless(
    workspace: Workspace, slug: str, paths: Collection[str], *, ignored: str | None = None
) -> None:
    """Refuse to take `slug` out of the files at `paths` while a mode extends it, other than in the file `ignored`."""
    catalog = workspace.state().catalog
    definitions = list(catalog.definitions(slug))
    for child in catalog.children(slug):
        parent = next(
            (each for each in definitions if each.path == child.path or each.source != "project"), None
        )
        if parent and parent.path in paths and child.path != ignored:
            raise Refusal(
                "protected-mode",
                f"{quoted(child.slug)} extends {quoted(slug)}. Change that in {child.path} first.",
            )

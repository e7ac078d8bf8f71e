"""Keeping the mode in which new sessions start from being deleted or renamed away.

Dropping the key that names it would start them in another mode, which may grant more. So the user chooses.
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

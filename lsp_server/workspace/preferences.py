"""The user's choices about modes: auto-run and keybindings."""

from lsp_server.catalog.catalog import granted_by
from lsp_server.model import builtins, keybindings
from lsp_server.model.modes import Mode
from lsp_server.model.refusal import Refusal
from lsp_server.model.words import quoted
from lsp_server.store import choices
from lsp_server.workspace import timeouts
from lsp_server.workspace.workspace import Workspace


def set_auto_run(workspace: Workspace, slug: str, auto_run: bool | None, full_auto_run: bool | None) -> Mode:
    """Set the two switches. None leaves one as it is, and if they contradict each other, off wins."""
    with workspace.changing() as state:
        mode = state.catalog.require(slug)
        if (auto_run or full_auto_run) and (why := _why_not(mode, state.settings.auto_run_disabled)):
            raise Refusal("auto-run-forbidden", f"Auto-run cannot be turned on in {quoted(slug)}: {why}.")
        if auto_run is None and full_auto_run is None:
            return mode
        if auto_run is None:
            auto_run = mode.auto_run or bool(full_auto_run)
        # While auto-run is off, the choice keeps whether it was full. So turning it off and on changes nothing.
        is_full = (
            state.catalog.had_full_auto_run(mode) if full_auto_run is None else auto_run and full_auto_run
        )
        choice = {"autoRun": auto_run, "fullAutoRun": is_full, "granted": granted_by(mode)}
        choices.put(workspace.database, "auto-run", workspace.root, slug, choice)
        state = workspace.accept_choice()
        for approval in state.pending:
            deciders = workspace.session(approval.session).deciders
            if approval.rule == "needs-approval" and all(each.full_auto_run for each in deciders):
                timeouts.end(state, approval, "approved")
        return state.catalog.require(slug)


def _why_not(mode: Mode, disabled: bool) -> str | None:
    if mode.slug == builtins.ALWAYS_ASKS:
        return "that mode exists to ask about every change"
    return "the setting auto_run_disabled is on" if disabled else None


def set_keybinding(workspace: Workspace, slug: str, chord: str | None) -> Mode:
    """Bind a normalised chord. It holds in every workspace, unless the mode is this project's own."""
    with workspace.changing() as state:
        mode = state.catalog.require(slug)
        for other, taken in state.catalog.keybindings.items():
            if chord and taken and other != slug and keybindings.clash(taken, chord):
                raise Refusal("keybinding-conflict", f"{taken} already switches to {quoted(other)}.")
        scope = workspace.root if mode.source == "project" else choices.EVERYWHERE
        choices.put(workspace.database, "keybinding", scope, slug, chord)
        return mode

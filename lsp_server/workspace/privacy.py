"""Erasing what was stored before the user turned `no_storage` on."""

from lsp_server import store
from lsp_server.workspace.state import State


def erase_if_asked(state: State) -> None:
    """Erase every stored path, command, prompt and reason. A settings file that is only broken erases nothing."""
    chosen = [(file.last_good or {}).get("privacy_mode") for file in state.sources.settings_files]
    if state.settings.stores_text or "no_storage" not in chosen:
        return
    before = state.database.writes
    for table in (store.events, store.approvals, store.denials, store.conversations):
        table.erase_text(state.database)
    if state.database.writes != before:
        state.database.purge_on_commit()

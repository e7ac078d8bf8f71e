"""Erasing what was stored before the user turned `no_storage` on."""

import math

from lsp_server import store
from lsp_server.workspace.state import State


def erase_if_asked(state: State) -> None:
    """Erase every stored path, command, prompt, reason and file. A settings file that is only broken erases nothing."""
    chosen = [(file.last_good or {}).get("privacy_mode") for file in state.sources.settings_files]
    if state.settings.stores_text or "no_storage" not in chosen:
        return
    before = state.database.writes
    for table in (store.events, store.approvals, store.denials, store.grants, store.conversations):
        table.erase_text(state.database)
    for records in (store.changes, store.news, store.open_calls, store.scans):
        records.forget_before(state.database, math.inf)
    if state.database.writes != before:
        state.database.purge_on_commit()
    if not state.process.is_read_only:
        import shutil  # slow to import, and seldom needed

        for folder in (state.process.folders.blobs, state.process.folders.undoing):
            shutil.rmtree(folder, ignore_errors=True)

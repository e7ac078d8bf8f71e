"""Following Git's stashes. Work that is stashed is gone from its files, and work that comes back is no edit."""

from lsp_server import store
from lsp_server.model.changes import OpenCall
from lsp_server.system import working_tree
from lsp_server.workspace.process import Process


def claim(process: Process, call: OpenCall) -> bool:
    """Note the stash that a call has left, and return whether there is one."""
    latest = (stash for top in call.scanned for stash in working_tree.stashes(top)[:1])
    made = [stash for stash in latest if stash.at >= int(call.at)]
    for stash in made:
        store.stashes.claim(process.database, stash.id, call)
    return any(store.stashes.call_of(process.database, stash.id) == call.key for stash in made)


def forget_round_trip(process: Process, call: OpenCall) -> None:
    """Forget the changes by which a call has brought stashed work back, and those by which it was stashed."""
    database = process.database
    for id in call.unstashes:
        stashed = {(top, path) for top in call.scanned for path in working_tree.stashed_files(top, id)}
        stashing = store.stashes.call_of(database, id)
        with database.writing():
            for back in store.changes.of_call(database, call):
                if (back.top, back.path) in stashed:
                    history = store.changes.of_file(database, back.top, back.path)
                    away = [each for each in history if each.call == stashing and not each.undone_by]
                    store.changes.remove(database, [back, *away[-1:]])

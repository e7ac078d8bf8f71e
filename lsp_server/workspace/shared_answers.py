"""Letting each of our hooks that sees one call have the user's one answer.

An agent's id for a call does not prove that it is the same call, since some models use an id again. So each
installed hook gets the answer once, and only for a moment.
"""

import os
from contextlib import suppress

from lsp_server import store
from lsp_server.agents import AGENTS
from lsp_server.model import limits
from lsp_server.store.answers import SharedAnswer
from lsp_server.system import disk
from lsp_server.workspace.state import State

SHARED_SECONDS = 30


def share(state: State, call: str, answer: str, hook: str, *, after: float | None = None) -> None:
    """Offer an answer to the other hooks. One that has yet to be given comes by the time `after`."""
    expires_at = (after or state.process.clock()) + SHARED_SECONDS
    store.answers.put(state.database, SharedAnswer(call, answer, (hook,), expires_at))


def note_given(state: State, approval: str) -> None:
    """Start the moment for which an approval's outcome is shared."""
    store.answers.expire_by(state.database, approval, state.process.clock() + SHARED_SECONDS)


def claim(state: State, call: str, hook: str) -> str | None:
    """Return the answer that another hook has had for a call, unless this one has had it too."""
    shared = store.answers.get(state.database, call, state.process.clock())
    if shared is None or shared.hooks.count(hook) >= _times_installed(state, hook):
        return None
    store.answers.put(state.database, shared._replace(hooks=(*shared.hooks, hook)))
    return shared.answer


def _times_installed(state: State, hook: str) -> int:
    """Count a hook's installations: the user's own, and any in the project's files."""
    with suppress(OSError):
        shared = disk.read(os.path.join(state.root, AGENTS[hook].hooks_file.shared), limits.FILE_BYTES)
        return 1 + (b"agent-modes" in shared)
    return 1

"""Digests of the modes that the user is asked about. If one changes, the request or the grant is out of date."""

import json
from collections.abc import Sequence

from lsp_server.model.builtins import with_ceiling
from lsp_server.model.modes import Mode
from lsp_server.model.sessions import Session
from lsp_server.system import disk
from lsp_server.workspace.state import State


def of_target(target: Mode) -> str:
    """Return the digest of a mode that an agent asks to switch to."""
    return _digest(with_ceiling(target), target.unavailable is None)


def of_session(state: State, session: Session) -> str:
    """Return the digest of a session's limits. Auto-run is left out: turning it on answers a request."""
    lists = [source.deny for source in state.deny_sources]
    return _digest([mode.with_auto_run(False, False) for mode in session.deciders], lists)


def _digest(modes: Sequence[Mode], *more: object) -> str:
    return disk.digest(json.dumps([[mode.definition() for mode in modes], more]).encode())

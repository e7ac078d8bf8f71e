"""The mode that a session is really in, given the one that was chosen."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from lsp_server.model.builtins import BUILTINS, with_ceiling
from lsp_server.model.grants import gained
from lsp_server.model.modes import PRECEDENCE, Mode
from lsp_server.store.agents import Sighting
from lsp_server.store.runs import Run
from lsp_server.store.sessions import Record
from lsp_server.workspace import disk
from lsp_server.workspace.catalog import Catalog

# Stands for the mode of a session that was lost with a damaged store. No file can define it.
UNKNOWN_MODE = "(unknown)"
# Stands for `default_mode`, until that is known for sure.
DEFAULT_MODE = "(default)"


class Session(NamedTuple):
    name: str
    deciders: tuple[Mode, ...]  # its mode, then any ceilings
    fell_back_from: str | None = None
    missed_request: str | None = None
    agent_seen: Sighting | None = None
    run: Run | None = None  # the background run whose session this is

    @property
    def mode(self) -> Mode:
        return self.deciders[0]

    @property
    def chosen(self) -> str:
        """The slug that the user picked, which is not `mode`'s after a fallback."""
        return self.fell_back_from or self.mode.slug


def resolve(record: Record, catalog: Catalog) -> Session:
    # A global file that is named but missing may be a typo, and may have restricted the default mode.
    is_in_doubt = record.slug == DEFAULT_MODE and catalog.lacks_named_file
    if record.slug == DEFAULT_MODE:
        record = record._replace(slug=catalog.settings.default_mode, last_mode=None)
    mode = catalog.get(record.slug)
    if mode and not (mode.unavailable or is_in_doubt or _shows_through(mode, record.last_mode)):
        return Session(record.name, with_ceiling(mode), None, record.missed)
    agent = catalog.get("agent")
    if agent is None or agent.unavailable:
        agent = BUILTINS["agent"].with_auto_run(False, False)
    lost = with_ceiling(record.last_mode or BUILTINS["chat"])
    return Session(record.name, (*with_ceiling(agent), *lost), record.slug, record.missed)


def updated(record: Record, session: Session, catalog: Catalog) -> Record:
    """The record as it should be kept: a mode that is still there refreshes its last definition."""
    if record.slug == DEFAULT_MODE and not (catalog.settings.is_cautious or catalog.lacks_named_file):
        record = record._replace(slug=session.chosen, last_mode=None)
    if session.fell_back_from:
        return record._replace(fallen=True)
    return record._replace(last_mode=session.mode._replace(listed=True, stale=False), fallen=False)


def fingerprint(modes: Sequence[Mode], *more: object) -> str:
    return disk.digest(json.dumps([[mode.definition() for mode in modes], more]).encode())


def _shows_through(mode: Mode, last: Mode | None) -> bool:
    """Whether `last` has left its file, uncovering a mode of the same name that grants more."""
    if (
        last is None
        or mode.path == last.path
        or PRECEDENCE.index(mode.source) < PRECEDENCE.index(last.source)
    ):
        return False
    return bool(gained(with_ceiling(last), with_ceiling(mode.with_auto_run(False, False))))

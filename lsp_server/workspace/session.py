"""The mode that a session is really in, given the one that was chosen."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from lsp_server.model.builtins import BUILTINS, with_ceiling
from lsp_server.model.grants import gained
from lsp_server.model.modes import PRECEDENCE, Mode
from lsp_server.store import agents, runs, sessions
from lsp_server.store.agents import Sighting
from lsp_server.store.database import Database
from lsp_server.store.runs import Run
from lsp_server.store.sessions import Record
from lsp_server.system import disk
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
    widened: tuple[str, ...] = ()  # what its mode's definition has come to grant since the user picked it

    @property
    def mode(self) -> Mode:
        return self.deciders[0]

    @property
    def chosen(self) -> str:
        """The slug that the user picked, which is not `mode`'s after a fallback."""
        return self.fell_back_from or self.mode.slug


class Sessions(Mapping[str, Session]):
    """A workspace's sessions under one catalog. Each is read when it is first asked for."""

    def __init__(self, database: Database, root: str, catalog: Catalog) -> None:
        self._database = database
        self._root = root
        self._catalog = catalog
        self._found: dict[str, Session] = {}

    def __getitem__(self, name: str) -> Session:
        if name not in self._found:
            record = sessions.get(self._database, self._root, name)
            if record is None:
                raise KeyError(name)
            seen = agents.sighting(self._database, self._root, name)
            self._found[name] = resolve(record, self._catalog)._replace(
                agent_seen=seen, run=self._run_of(name)
            )
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return (record.name for record in sessions.all_in(self._database, self._root))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def _run_of(self, name: str) -> Run | None:
        if not name.startswith(runs.SESSION_PREFIX):
            return None
        return runs.get(self._database, name.removeprefix(runs.SESSION_PREFIX))


def resolve(record: Record, catalog: Catalog) -> Session:
    """The session that a record stands for. If its mode is gone or in doubt, it falls back."""
    is_in_doubt = record.slug == DEFAULT_MODE and catalog.certainty == "doubtful"
    if record.slug == DEFAULT_MODE:
        record = record._replace(slug=catalog.settings.default_mode, last_mode=None)
    mode = catalog.get(record.slug)
    if mode and not (mode.unavailable or is_in_doubt or _shows_through(mode, record.last_mode)):
        widened = tuple(gains_since(record.widened_from, mode))
        return Session(record.name, with_ceiling(mode), missed_request=record.missed, widened=widened)
    agent = catalog.get("agent")
    if agent is None or agent.unavailable:
        agent = BUILTINS["agent"].with_auto_run(False, False)
    lost = with_ceiling(record.last_mode or BUILTINS["chat"])
    deciders = (*with_ceiling(agent), *lost)
    return Session(record.name, deciders, fell_back_from=record.slug, missed_request=record.missed)


def updated(record: Record, session: Session, catalog: Catalog) -> Record:
    """The record as it should be kept: a mode that is still there refreshes its last definition."""
    if record.slug == DEFAULT_MODE and catalog.certainty == "sure":
        record = record._replace(slug=session.chosen, last_mode=None)
    if session.fell_back_from:
        return record._replace(fallen=True)
    return record._replace(
        last_mode=session.mode.without_text()._replace(listed=True),
        fallen=False,
        widened_from=record.widened_from if session.widened else None,
    )


def gains_since(earlier: Mode | None, mode: Mode) -> list[str]:
    """What `mode` grants that an earlier definition of it did not."""
    if earlier is None or earlier.slug != mode.slug:
        return []
    if earlier.stale:  # its auto-run was off only for as long as its file had an error
        mode = mode.with_auto_run(False, False)
    return gained(with_ceiling(earlier), with_ceiling(mode))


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

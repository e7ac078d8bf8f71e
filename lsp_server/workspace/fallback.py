"""The mode that a session is really in, given the one that was chosen.

The store keeps the chosen slug, and that mode's last definition. While the slug is usable, that mode is in force.
Otherwise the session has *fallen back*: it is in Agent, with the last definition as a ceiling, until the mode
returns or another is picked.

A fallback only takes away. Where a session must leave a mode that is still there, that mode stays as a stored ceiling.
"""

from collections.abc import Sequence

from lsp_server.catalog.catalog import Catalog
from lsp_server.model.builtins import BUILTINS, with_ceiling
from lsp_server.model.grants import gained, is_wider
from lsp_server.model.modes import PRECEDENCE, Mode
from lsp_server.model.sessions import Session
from lsp_server.store.sessions import StoredSession

# Stands for the default mode, until that is known for sure.
DEFAULT_MODE = "(default)"

_ROLE_KEPT = 500  # characters


def resolve(stored: StoredSession, catalog: Catalog) -> Session:
    """Return the session in force. If its mode is gone or in doubt, that is Agent under the old limits."""
    is_in_doubt = stored.slug == DEFAULT_MODE and catalog.certainty == "doubtful"
    stored = _within_default(stored, catalog)
    mode = catalog.get(stored.slug)
    if mode and not (mode.unavailable or is_in_doubt or _shows_through(mode, stored.last_mode)):
        widened = tuple(gains_since(stored.widened_from, mode))
        session = Session(stored.name, with_ceiling(mode), widened=widened)
        return under_ceilings(session, stored.ceilings)
    agent = catalog.get("agent")
    if agent is None or agent.unavailable:
        agent = BUILTINS["agent"].with_auto_run(False, False)
    lost = with_ceiling(stored.last_mode or BUILTINS["chat"])
    deciders = (*with_ceiling(agent), *lost)
    # A project's file must not lead past the user's default.
    if stored.picked_at is None and stored.last_mode is None:
        deciders = tuple(dict.fromkeys((*deciders, *catalog.own_default)))
    session = Session(stored.name, deciders, fell_back_from=stored.slug)
    return under_ceilings(session, stored.ceilings)


def under_ceilings(session: Session, ceilings: Sequence[Mode]) -> Session:
    """Hold a session to those of its stored ceilings that still limit it."""
    for ceiling in ceilings:
        if ceiling.slug == session.mode.slug:  # auto-run is the user's to set for a mode
            ceiling = ceiling.with_auto_run(session.mode.auto_run, session.mode.full_auto_run)
        if is_wider(session.deciders, [ceiling]):
            session = session._replace(
                deciders=(*session.deciders, ceiling), retained=(*session.retained, ceiling.slug)
            )
    return session


def with_ceilings(stored: StoredSession, modes: Sequence[Mode]) -> StoredSession:
    """Return a session that keeps the limits of some modes, whatever mode it is in."""
    kept = (mode.without_text() for mode in modes)
    return stored._replace(ceilings=tuple(dict.fromkeys((*stored.ceilings, *kept))))


def _within_default(stored: StoredSession, catalog: Catalog) -> StoredSession:
    """Settle a project's choice of mode. What that grants beyond the user's default is lost, and its limits stay."""
    if stored.slug == DEFAULT_MODE:
        stored = stored._replace(
            slug=catalog.project_default or catalog.settings.default_mode, last_mode=None
        )
    mode = catalog.get(stored.slug)
    if mode is None or stored.picked_at is not None:
        return stored
    is_projects_choice = mode.source == "project" or catalog.has_been_default(mode.slug)
    if not (is_projects_choice and catalog.is_withheld_default(mode.slug)):
        return stored
    if not is_wider((*with_ceiling(mode), *stored.ceilings), catalog.own_default):
        return stored
    stored = stored._replace(slug=catalog.settings.default_mode, last_mode=None)
    return with_ceilings(stored, with_ceiling(mode))


def to_store(stored: StoredSession, session: Session, catalog: Catalog) -> StoredSession:
    """Return `stored` as it should be kept. A mode that is still there refreshes its last definition."""
    is_sure = catalog.certainty == "sure" and not session.fell_back_from
    if session.inherited_from:
        if stored.slug != session.chosen:  # so that nothing widens if the parent goes
            stored = stored._replace(slug=session.chosen, last_mode=None)
    elif is_sure or stored.slug != DEFAULT_MODE:
        stored = _within_default(stored, catalog)
    if session.fell_back_from:
        return stored._replace(fallen=True)
    return stored._replace(
        last_mode=_kept(session.mode),
        fallen=False,
        widened_from=stored.widened_from if session.widened else None,
        ceilings=tuple(mode for mode in stored.ceilings if mode.slug in session.retained),
    )


def after_renaming(stored: StoredSession, catalog: Catalog) -> StoredSession:
    """Carry a session along if its mode has a new slug, in the same file, with the same role and grants."""
    last = stored.last_mode
    if last is None or not (last.path and last.role_definition) or catalog.get(stored.slug):
        return stored
    if catalog.settings.forbids_leaving(stored.slug):  # that rule would no longer hold
        return stored
    neighbours = (_kept(mode) for mode in catalog.all if mode.path == last.path)
    same = [
        mode
        for mode in neighbours
        if (mode.role_definition, mode.groups) == (last.role_definition, last.groups)
    ]
    if len(same) != 1 or same[0].unavailable or is_wider(with_ceiling(same[0]), with_ceiling(last)):
        return stored
    return stored._replace(slug=same[0].slug)


def _kept(mode: Mode) -> Mode:
    """Return what a mode grants, and the start of its role, by which it is known after a rename."""
    role = mode.role_definition[:_ROLE_KEPT]
    return mode.without_text()._replace(role_definition=role, listed=True, awaits_trust=None)


def gains_since(earlier: Mode | None, mode: Mode) -> list[str]:
    """Return what `mode` grants that an earlier definition of it did not."""
    if earlier is None or earlier.slug != mode.slug:
        return []
    if earlier.stale:  # its auto-run was off only for as long as its file had an error
        mode = mode.with_auto_run(False, False)
    return gained(with_ceiling(earlier), with_ceiling(mode))


def _shows_through(mode: Mode, last: Mode | None) -> bool:
    """Whether `last` has left its file, uncovering a mode of the same name that grants more."""
    if last is None or mode.path == last.path:
        return False
    if PRECEDENCE.index(mode.source) < PRECEDENCE.index(last.source):
        return False
    return bool(gained(with_ceiling(last), with_ceiling(mode.with_auto_run(False, False))))

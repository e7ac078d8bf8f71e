"""Retaining the `deny` entries that Git takes out of a file, until they return or the user accepts their loss."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from lsp_server import store
from lsp_server.model.deny import DENY_KEYS, Deny, is_exception
from lsp_server.model.events import EventDetails
from lsp_server.model.words import one_line, quoted, series
from lsp_server.store.database import Database
from lsp_server.store.file_changes import LastChange
from lsp_server.store.files import FileReading

_NAMED_AT_MOST = 10
TO_ACCEPT = "To lift them, run `agent-modes accept`."


class Authorship(NamedTuple):
    is_by_git: bool
    reflog_size: int


def authorship_of(database: Database, path: str) -> Authorship:
    """Find out who has changed a file. This runs Git, so do not call it in a transaction."""
    from lsp_server.system import authorship  # slow to import, and files seldom change

    earlier, now = store.file_changes.get(database, path).reflog_size, authorship.reflog_size(path)
    return Authorship(authorship.is_by_git(path, earlier), now)


def record(
    database: Database, before: FileReading | None, after: FileReading | None, author: Authorship
) -> EventDetails | None:
    """Store a change of a file. If that loosens a list, return the event to log."""
    reading = after or before
    assert reading
    is_blank = after is not None and after.is_blank
    listed = Deny() if after is None or is_blank else after.deny
    earlier = store.file_changes.get(database, reading.path).retained
    lost = lost_entries(before.deny if before else Deny(), listed, *earlier)
    retained = [*earlier, lost] if author.is_by_git else earlier
    change = LastChange(reading.path, author.reflog_size, author.is_by_git, _missing(retained, listed))
    store.file_changes.put(database, change)
    if lost == Deny() or (is_blank and before and before.is_blank):
        return None
    file, entries = one_line(reading.path, 500), in_words([lost])
    if is_blank:
        text = f"{file} has become empty. Its deny entries still hold: {entries}."
    elif author.is_by_git:
        text = about_retained(change)
    else:
        text = f"{file} no longer denies {entries}."
    return EventDetails(text=text, is_retained=is_blank or author.is_by_git, is_expected=False)


def carry_over(database: Database, old: str, new: str) -> None:
    """Retain, for the file of a renamed project, each entry that it had under its old path and now lacks."""
    earlier, change = store.file_changes.get(database, old), store.file_changes.get(database, new)
    had = store.files.readings(database, old)
    listed = next((each.deny for each in store.files.readings(database, new)), Deny())
    if retained := _missing([*earlier.retained, *(reading.deny for reading in had[:1])], listed):
        store.file_changes.put(database, change._replace(retained=retained))
    release(database, old)
    for reading in had:
        store.files.forget(database, reading)


def release(database: Database, path: str) -> None:
    if (change := store.file_changes.get(database, path)).retained:
        store.file_changes.put(database, change._replace(retained=()))


def about_retained(change: LastChange) -> str:
    file, entries = one_line(change.path, 500), in_words(change.retained)
    if not os.path.lexists(change.path):
        return f"{file} is gone, perhaps through Git. Its deny entries still hold: {entries}. {TO_ACCEPT}"
    return f"Git has taken deny entries out of {file}. They still hold: {entries}. {TO_ACCEPT}"


def in_words(lists: Iterable[Deny]) -> str:
    """Return entries as in `read ".env" and command "git push"`."""
    entries = [
        f"{key} {quoted(entry)}"
        for deny in lists
        for key in DENY_KEYS
        for entry in deny.under(key)
        if not is_exception(entry)
    ]
    if len(entries) > _NAMED_AT_MOST:
        entries[_NAMED_AT_MOST:] = [f"{len(entries) - _NAMED_AT_MOST:,} more"]
    return series(entries)


def lost_entries(old: Deny, *new: Deny) -> Deny:
    """Return the entries of `old` that none of `new` keeps, with the exceptions that `old` made to them."""
    return Deny(
        read=_lost(old.read, [each.read for each in new]),
        edit=_lost(old.edit, [entries for each in new for entries in (each.edit, each.read)]),
        command=_lost(old.command, [each.command for each in new]),
        mcp=_lost(old.mcp, [each.mcp for each in new]),
    )


def _missing(lists: Iterable[Deny], listed: Deny) -> tuple[Deny, ...]:
    lost = dict.fromkeys(lost_entries(deny, listed) for deny in lists)
    return tuple(deny for deny in lost if deny != Deny())


def _lost(old: Sequence[str], new: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """An entry is kept by a list that has it, and that makes no new exception after it."""
    lists = [dict(_with_exceptions(entries)) for entries in new]
    lost = {
        entry
        for entry, exceptions in dict(_with_exceptions(old)).items()
        if not any(entry in each and each[entry] <= exceptions for each in lists)
    }
    return tuple(entry for entry in old if entry in lost or is_exception(entry)) if lost else ()


def _with_exceptions(entries: Sequence[str]) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each entry that closes something, with the exceptions that follow it."""
    following = frozenset(filter(is_exception, entries))
    last = {entry: at for at, entry in enumerate(entries)}
    for at, entry in enumerate(entries):
        if not is_exception(entry):
            yield entry, following
        elif last[entry] == at:
            following -= {entry}

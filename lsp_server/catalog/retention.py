"""Retaining the `deny` entries that Git takes out of a file, until they return or the user accepts their loss."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from lsp_server import store
from lsp_server.model.deny import DENY_KEYS, Deny, is_exception
from lsp_server.model.events import EventDetails
from lsp_server.model.words import abridged, one_line, quoted, series
from lsp_server.store.database import Database
from lsp_server.store.file_changes import LastChange
from lsp_server.store.files import FileReading

_NAMED_AT_MOST = 10
_PREFIXES_TRIED = 100
_UNTRACED = re.compile(r"\bgit\b.*\b(apply|restore)\b")
_COMMAND_SECONDS = 30
TO_ACCEPT = "To lift them, run `agent-modes accept`."


def attributed(database: Database, path: str, *, has_changed: bool) -> LastChange:
    """Find out who has changed a file. This runs Git, so do not call it in a transaction."""
    from lsp_server.system import authorship  # files seldom change

    last = store.file_changes.get(database, path)
    now = authorship.mark_for(path)
    if has_changed:
        is_by_git = authorship.is_by_git(path, authorship.Mark(last.seen_at, last.reflog_size))
        last = last._replace(is_by_git=is_by_git or _follows_a_patch(database, last), lifted=None)
    return last._replace(seen_at=now.at, reflog_size=now.reflog_size)


def _follows_a_patch(database: Database, last: LastChange) -> bool:
    """Whether a file has changed just after an agent ran one of the Git commands that leave no trace."""
    with suppress(OSError):
        modified = os.path.getmtime(last.path if os.path.exists(last.path) else os.path.dirname(last.path))
        start = max(last.seen_at, modified - _COMMAND_SECONDS)
        return any(map(_UNTRACED.search, store.events.commands_between(database, start, modified + 1)))
    return False


def record(
    database: Database, change: LastChange, before: FileReading | None, after: FileReading | None
) -> EventDetails | None:
    """Store a change of a file. If that loosens a list, return the event to log."""
    is_blank = after is not None and after.is_blank
    listed = Deny() if after is None or is_blank else after.deny
    earlier = store.file_changes.get(database, change.path).retained
    lost = lost_entries(before.deny if before else Deny(), listed, *earlier)
    change = change._replace(retained=missing([*earlier, lost] if change.is_by_git else earlier, listed))
    file, entries = one_line(change.path, 500), in_words([lost])
    if lost == Deny() or (is_blank and before and before.is_blank):
        text = None
    elif is_blank:
        text = f"{file} has become empty. Its entries still hold: {entries}."
    elif change.is_by_git:
        text = about_retained(change)
    else:
        text = f"{file} no longer {verb_for([lost])} {entries}."
        change = change._replace(lifted=text)
    store.file_changes.put(database, change)
    return EventDetails(text=text, is_retained=not change.lifted, is_expected=False) if text else None


def carry_over(database: Database, old: str, new: str) -> None:
    """Retain, for the file of a renamed project, each entry that it had under its old path and now lacks."""
    earlier, change = store.file_changes.get(database, old), store.file_changes.get(database, new)
    had = store.files.readings(database, old)
    listed = next((each.deny for each in store.files.readings(database, new)), Deny())
    if retained := missing([*earlier.retained, *(reading.deny for reading in had[:1])], listed):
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
        return f"{file} is gone, perhaps through Git. Its entries still hold: {entries}. {TO_ACCEPT}"
    return f"Git has taken entries out of {file}. They still hold: {entries}. {TO_ACCEPT}"


def verb_for(lists: Iterable[Deny]) -> str:
    return "lists" if any(each.ask for each in lists) else "denies"


def in_words(lists: Iterable[Deny]) -> str:
    """Return entries as in `read ".env" and command "git push"`."""
    entries = [
        f"{kind}{key} {quoted(entry)}"
        for deny in lists
        for kind, part in (("", deny), ("ask.", deny.asked))
        for key in DENY_KEYS
        for entry in part.under(key)
        if not is_exception(entry)
    ]
    return series(abridged(entries, _NAMED_AT_MOST))


def lost_entries(old: Deny, *new: Deny) -> Deny:
    """Return the entries of `old` that none of `new` keeps, with the exceptions that `old` made to them."""
    asking = (lists for each in new for lists in (each, each.asked))
    return Deny(
        read=_lost(old.read, [each.read for each in new]),
        edit=_lost(old.edit, [entries for each in new for entries in (each.edit, each.read)]),
        command=_lost(old.command, [each.command for each in new]),
        mcp=_lost(old.mcp, [each.mcp for each in new]),
    ).with_ask(lost_entries(old.ask, *asking) if old.ask else Deny())


def missing(lists: Iterable[Deny], *listed: Deny) -> tuple[Deny, ...]:
    """Return what is left of some lists without the entries that are listed."""
    lost = dict.fromkeys(lost_entries(deny, *listed) for deny in lists)
    return tuple(deny for deny in lost if deny != Deny())


def _lost(old: Sequence[str], new: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """Return the entries that no new list has, as they are or as a prefix with `*`, without a new exception."""
    lists = [dict(_with_exceptions(entries)) for entries in new]

    def is_kept(entry: str, exceptions: frozenset[str]) -> bool:
        starts = range(1, len(entry[:_PREFIXES_TRIED]) + 1)
        forms = [entry, *(f"{entry[:end]}*" for end in starts if "/" not in entry[end:])]
        return any(form in each and each[form] <= exceptions for each in lists for form in forms)

    lost = {
        entry for entry, exceptions in dict(_with_exceptions(old)).items() if not is_kept(entry, exceptions)
    }
    return tuple(entry for entry in old if entry in lost or is_exception(entry)) if lost else ()


def _with_exceptions(entries: Sequence[str]) -> Iterator[tuple[str, frozenset[str]]]:
    """Yield each entry that denies something, with the exceptions that follow it."""
    following = frozenset(filter(is_exception, entries))
    last = {entry: at for at, entry in enumerate(entries)}
    for at, entry in enumerate(entries):
        if not is_exception(entry):
            yield entry, following
        elif last[entry] == at:
            following -= {entry}

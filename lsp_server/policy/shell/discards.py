"""The Git commands in a script that throw away uncommitted changes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsp_server.policy.calls import GitState
from lsp_server.policy.shell.folders import entered, with_folders
from lsp_server.policy.shell.programs.git import GitCall, only_changes_index, stash_action
from lsp_server.policy.shell.script import Script
from lsp_server.policy.shell.syntax.words import Word

_ANY_STATE = frozenset[GitState]({"changed", "untracked", "ignored"})
_CHANGED = frozenset[GitState]({"changed"})
_MAY_DISCARD = r"\b(stash|reset|checkout|restore|clean|switch)\b"

# These reach every changed file, given one of the options.
_RESETTING = {
    "am": ("--abort", "--skip"),
    "apply": ("-R", "--reverse"),
    "checkout": ("-f", "--force"),
    "checkout-index": ("-f", "--force"),
    "cherry-pick": ("--abort", "--skip"),
    "merge": ("--abort",),
    "read-tree": ("-u",),
    "rebase": ("--abort", "--skip"),
    "reset": ("--hard", "--merge"),
    "revert": ("--abort", "--skip"),
    "switch": ("-f", "--force", "--discard-changes"),
}


class Discard(NamedTuple):
    folder: str  # where Git runs
    states: frozenset[GitState]  # of the files that it reaches
    pathspecs: tuple[str, ...] = ()  # from `folder`; none for the whole repository


def discards(script: Script) -> Iterator[Discard]:
    if not script.parsed and "git" in script.text and re.search(_MAY_DISCARD, script.text):
        yield Discard("", _ANY_STATE)
    has_added = False
    for step, folders in with_folders(script.all_steps):
        if (call := step.git_call) is None:
            continue
        has_added |= call.subcommand.text == "add"
        states, pathspecs = _reach(call)
        if has_added and "changed" in states:  # `git add` has made new files count as changes
            states |= {"untracked"}
        if not states:
            continue
        for folder in folders:
            inner = entered(folder, *call.folders)
            yield Discard("", states) if inner is None else Discard(inner, states, _literal(pathspecs))


def _reach(call: GitCall) -> tuple[frozenset[GitState], list[Word]]:
    """Return the states of the files that a subcommand discards, and its pathspecs."""
    name, given = call.subcommand.text, call.given
    paths = given.operands
    if given.has("--pathspec-from-file"):
        paths = [Word(":/")]
    if not call.subcommand.literal:
        return _ANY_STATE, []
    if name == "stash":
        return _stash_reach(call)
    if name == "clean" and not given.has("-n", "--dry-run"):
        states: frozenset[GitState] = frozenset({"untracked"})
        if given.has("-x", "-X"):
            states |= {"ignored"}
        return states, paths or [Word(".")]
    if given.has(*_RESETTING.get(name, ())):
        return _CHANGED, []
    if name in ("checkout", "restore", "rm") and paths and not only_changes_index(given):
        return _CHANGED, paths
    return frozenset(), []


def _stash_reach(call: GitCall) -> tuple[frozenset[GitState], list[Word]]:
    action, paths = stash_action(call)
    if action not in ("push", "save"):
        return frozenset(), []
    states = _CHANGED
    if call.given.has("-a", "--all"):
        states = _ANY_STATE
    elif call.given.has("-u", "--include-untracked"):
        states |= {"untracked"}
    return states, paths


def _literal(pathspecs: Sequence[Word]) -> tuple[str, ...]:
    """Return the pathspecs as text, or none if one of them could name anything."""
    if any(word.dynamic or word.text.startswith(":") or "{" in word.text for word in pathspecs):
        return ()
    return tuple(word.text for word in pathspecs)

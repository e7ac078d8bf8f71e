"""The Git commands in a script that throw away, stash or commit uncommitted changes."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lsp_server.policy.calls import GitState
from lsp_server.policy.shell.folders import entered, with_folders
from lsp_server.policy.shell.programs.git import GitCall, only_changes_index, stash_action
from lsp_server.policy.shell.script import Script
from lsp_server.policy.shell.syntax.words import Word

_ANY_STATE = frozenset[GitState]({"changed", "staged", "untracked", "ignored"})
_CHANGED = frozenset[GitState]({"changed", "staged"})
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


class Selection(NamedTuple):
    """The files that a command takes."""

    folder: str  # where Git runs
    states: frozenset[GitState]  # of the files that it reaches
    pathspecs: tuple[str, ...] = ()  # from `folder`; none for the whole repository


class StashUse(NamedTuple):
    action: str
    folder: str
    position: int | None  # None for any
    follows_stashing: bool  # an earlier step stashes, if there is anything to stash


def discards(script: Script) -> Iterator[Selection]:
    if not script.parsed and "git" in script.text and re.search(_MAY_DISCARD, script.text):
        yield Selection("", _ANY_STATE)
    has_added = False
    for step, folders in with_folders(script.all_steps):
        if (call := step.git_call) is None:
            continue
        has_added |= call.subcommand.text == "add"
        if call.subcommand.text == "worktree" and call.given.texts[:1] == ["remove"]:
            removed = [entered(each, *call.folders, *call.given.operands[1:2]) for each in folders]
            yield from (
                Selection(each, _ANY_STATE) for each in removed if each and call.given.has("-f", "--force")
            )
        states, pathspecs = _reach(call)
        if has_added and "changed" in states:  # `git add` has made new files count as changes
            states |= {"untracked"}
        if states:
            yield from _selections(call, folders, states, pathspecs)


def commits(script: Script) -> Iterator[Selection]:
    added: list[Selection] = []
    for step, folders in with_folders(script.all_steps):
        call = step.git_call
        if call is None or call.given.has("--dry-run"):
            continue
        name, given = call.subcommand.text, call.given
        if name in ("add", "stage"):
            states = _CHANGED if given.has("-u", "--update") else _ANY_STATE - {"ignored"}
            added += _selections(call, folders, states, given.operands)
        elif name == "commit":
            if given.operands or given.has("-a", "--all"):
                yield from _selections(call, folders, _CHANGED, given.operands)
            if not given.operands or given.has("-i", "--include"):
                yield from (*added, *_selections(call, folders, frozenset({"staged"}), []))


def stash_uses(script: Script) -> Iterator[StashUse]:
    """Yield the steps that apply or drop a stash."""
    stashed = 0
    for step, folders in with_folders(script.all_steps):
        call = step.git_call
        if call is None or call.subcommand.text != "stash":
            continue
        action, _ = stash_action(call)
        if action in ("push", "save"):
            stashed += 1
        elif action in ("apply", "pop", "drop", "branch", "clear"):
            named = call.given.texts[2 if action == "branch" else 1 :] or ["0"]
            number = re.fullmatch(r"(?:stash@\{)?(\d{1,9})\}?", named[0])
            position = int(number[1]) if number and action != "clear" else None
            for folder in folders:
                yield StashUse(action, entered(folder, *call.folders) or "", position, stashed > 0)
            if stashed and action != "apply":
                stashed -= 1


def _selections(
    call: GitCall, folders: Sequence[str | None], states: frozenset[GitState], pathspecs: Sequence[Word]
) -> Iterator[Selection]:
    for folder in folders:
        inner = entered(folder, *call.folders)
        yield Selection("", states) if inner is None else Selection(inner, states, _literal(pathspecs))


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

"""The Git commands in a script that throw away uncommitted changes."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lsp_server.policy.shell.commands import Word
from lsp_server.policy.shell.folders import entered, with_folders
from lsp_server.policy.shell.programs.git import GitCall
from lsp_server.policy.shell.programs.options import has, operands
from lsp_server.policy.shell.script import Script

GitState = Literal["changed", "untracked", "ignored"]

_ANY_STATE = frozenset[GitState]({"changed", "untracked", "ignored"})
_CHANGED = frozenset[GitState]({"changed"})
_MAY_DISCARD = re.compile(r"\b(stash|reset|checkout|restore|clean|switch)\b")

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
    if not script.parsed and "git" in script.text and _MAY_DISCARD.search(script.text):
        yield Discard("", _ANY_STATE)
    has_added = False
    for step, folders in with_folders(script.steps):
        if step.program.lower().removesuffix(".exe") != "git":
            continue
        call = GitCall.of(step.arguments)
        has_added |= call.subcommand.text == "add"
        states, pathspecs = _reach(call.subcommand, call.without_values())
        if has_added and "changed" in states:  # `git add` has made new files count as changes
            states |= {"untracked"}
        if not states:
            continue
        for folder in sorted(folders, key=str):
            inner = entered(folder, *call.folders)
            yield Discard("", states) if inner is None else Discard(inner, states, _literal(pathspecs))


def _reach(subcommand: Word, arguments: Sequence[Word]) -> tuple[frozenset[GitState], list[Word]]:
    """The states of the files that a subcommand discards, and its pathspecs."""
    name = subcommand.text
    paths = operands(arguments)
    if has(arguments, "--pathspec-from-file"):
        paths = [Word(":/")]
    if not subcommand.literal:
        return _ANY_STATE, []
    if name == "stash":
        return _stash_reach(arguments, paths)
    if name == "clean" and not has(arguments, "-n", "--dry-run"):
        states: frozenset[GitState] = frozenset({"untracked"})
        if has(arguments, "-x", "-X"):
            states |= {"ignored"}
        return states, paths or [Word(".")]
    if has(arguments, *_RESETTING.get(name, ())):
        return _CHANGED, []
    is_index_only = has(arguments, "--staged", "-S", "--cached") and not has(arguments, "--worktree", "-W")
    if name in ("checkout", "restore", "rm") and paths and not is_index_only:
        return _CHANGED, paths
    return frozenset(), []


def _stash_reach(arguments: Sequence[Word], paths: list[Word]) -> tuple[frozenset[GitState], list[Word]]:
    action = "push"
    if arguments and not arguments[0].text.startswith("-"):
        action, paths = arguments[0].text, paths[1:]
    if action not in ("push", "save"):
        return frozenset(), []
    states = _CHANGED
    if has(arguments, "-a", "--all"):
        states = _ANY_STATE
    elif has(arguments, "-u", "--include-untracked"):
        states |= {"untracked"}
    return states, paths if action == "push" else []


def _literal(pathspecs: Sequence[Word]) -> tuple[str, ...]:
    """The pathspecs as text, or none if one of them could name anything."""
    if any(word.dynamic or word.text.startswith(":") or "{" in word.text for word in pathspecs):
        return ()
    return tuple(word.text for word in pathspecs)

"""The Git commands in a script that throw away uncommitted changes."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lsp_server.policy.shell.parser import Word
from lsp_server.policy.shell.paths import joined, operands, with_folders
from lsp_server.policy.shell.script import Script, Step

GitState = Literal["changed", "untracked", "ignored"]

_ANY_STATE = frozenset[GitState]({"changed", "untracked", "ignored"})
_CHANGED = frozenset[GitState]({"changed"})
_GLOBAL_VALUED = ("-c", "--git-dir", "--work-tree", "--namespace")
# The options of each subcommand that take a value.
_VALUED = {
    "checkout": ("-b", "-B"),
    "clean": ("-e", "--exclude"),
    "restore": ("-s", "--source"),
    "stash": ("-m", "--message"),
}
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
        inner_folder, subcommand, arguments = _split(step)
        has_added |= subcommand.text == "add"
        states, pathspecs = _reach(subcommand, arguments)
        if has_added and "changed" in states:  # `git add` has made new files count as changes
            states |= {"untracked"}
        if not states:
            continue
        for folder in sorted(folders, key=str):
            if folder is None or inner_folder is None:
                yield Discard("", states)
            else:
                yield Discard(joined(folder, inner_folder), states, _literal(pathspecs))


def _split(step: Step) -> tuple[str | None, Word, list[Word]]:
    """The folder that `-C` names (None if it cannot be told), the subcommand, and its arguments."""
    folder: str | None = ""
    words = iter(step.arguments)
    for word in words:
        if word.text == "-C":
            target = next(words, Word(""))
            folder = joined(folder, target.text) if target.literal and folder is not None else None
        elif word.text in _GLOBAL_VALUED:
            next(words, None)
        elif not word.text.startswith("-"):
            return folder, word, list(words)
    return folder, Word(""), []


def _reach(subcommand: Word, arguments: Sequence[Word]) -> tuple[frozenset[GitState], list[Word]]:
    """The states of the files that a subcommand discards, and its pathspecs."""
    name = subcommand.text
    arguments = _without_values(arguments, _VALUED.get(name, ()))
    paths = operands(arguments, ())
    if _has(arguments, "--pathspec-from-file"):
        paths = [Word(":/")]
    if not subcommand.literal:
        return _ANY_STATE, []
    if name == "stash":
        return _stash_reach(arguments, paths)
    if name == "clean" and not _has(arguments, "-n", "--dry-run"):
        states: frozenset[GitState] = frozenset({"untracked"})
        if _has(arguments, "-x", "-X"):
            states |= {"ignored"}
        return states, paths or [Word(".")]
    if _has(arguments, *_RESETTING.get(name, ())):
        return _CHANGED, []
    is_index_only = _has(arguments, "--staged", "-S", "--cached") and not _has(arguments, "--worktree", "-W")
    if name in ("checkout", "restore", "rm") and paths and not is_index_only:
        return _CHANGED, paths
    return frozenset(), []


def _without_values(arguments: Sequence[Word], valued: Sequence[str]) -> list[Word]:
    """Drop the value of each option that takes one, as in `-m wip`, `-um wip` and `-umwip`."""
    kept: list[Word] = []
    words = iter(arguments)
    for word in words:
        text = word.text
        if text == "--":
            return [*kept, word, *words]
        if re.match("-[a-zA-Z]", text):
            end = next((at + 1 for at, letter in enumerate(text) if f"-{letter}" in valued), None)
            kept.append(word._replace(text=text[:end]))
            takes_next = end == len(text)
        else:
            kept.append(word)
            takes_next = len(text) > 2 and any(option.startswith(text) for option in valued)
        if takes_next:
            next(words, None)
    return kept


def _stash_reach(arguments: Sequence[Word], paths: list[Word]) -> tuple[frozenset[GitState], list[Word]]:
    action = "push"
    if arguments and not arguments[0].text.startswith("-"):
        action, paths = arguments[0].text, paths[1:]
    if action not in ("push", "save"):
        return frozenset(), []
    states = _CHANGED
    if _has(arguments, "-a", "--all"):
        states = _ANY_STATE
    elif _has(arguments, "-u", "--include-untracked"):
        states |= {"untracked"}
    return states, paths if action == "push" else []


def _has(arguments: Sequence[Word], *options: str) -> bool:
    """Whether one of `options` is given. Short ones may be run together, and a long one cut short."""
    for text in (word.text.partition("=")[0] for word in arguments):
        if re.fullmatch("--.{2,}", text) and any(option.startswith(text) for option in options):
            return True
        if re.fullmatch("-[a-zA-Z]+", text) and any(f"-{letter}" in options for letter in text[1:]):
            return True
    return False


def _literal(pathspecs: Sequence[Word]) -> tuple[str, ...]:
    """The pathspecs as text, or none if one of them could name anything."""
    if any(word.dynamic or word.text.startswith(":") or "{" in word.text for word in pathspecs):
        return ()
    return tuple(word.text for word in pathspecs)

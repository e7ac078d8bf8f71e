"""Holding a script to a mode's lists of commands, and keeping it away from the user's own controls."""

import re
from collections.abc import Sequence

from lsp_server.policy.shell.parser import Word
from lsp_server.policy.shell.script import Script, Step

_OURSELVES = frozenset({"agent-modes", "agent-modes.exe"})
_HARMLESS = frozenset(
    {"list", "status", "tools", "instructions", "can", "request-switch", "approvals", "check", "log"}
    | {"agents", "sessions", "doctor", "-h", "--help", "--version"}
)
_STATE_CHANGE = (
    r"(?i:agent-modes|lsp_server)[\w.@=]{0,20}[\s'\",]{1,20}"
    r"(?:switch|approve|reject|trust|auto-run|keybinding|serve|watch|install|uninstall|hook|mcp|run"
    r"|exec|allow|init|import|export|delete|check\b[^;&|\n]{0,200}--fix)\b"
)

# Their arguments are text, and are never run.
_QUOTERS = frozenset({"echo", "printf", "grep", "rg", "git", "gh"})


def starts_with(words: Sequence[Word], prefix: str) -> bool:
    wanted = prefix.split()
    found = words[: len(wanted)]
    return (
        bool(wanted) and [word.text for word in found] == wanted and not any(word.dynamic for word in found)
    )


def first_unresolved(script: Script) -> str | None:
    if not script.parsed:
        return script.text
    return next((step.text for step in script.steps if not step.resolved), None)


def first_not_allowed(script: Script, allowed: Sequence[str] | None) -> str | None:
    if allowed is None:
        return None
    for step in script.steps:
        assignments, words = step.command.assignments, step.command.words
        if not step.is_plain(assignments):
            words = assignments + words  # such a variable can make a program run other code
        # What follows a subshell is only its redirect, which belongs to the commands inside.
        runs_nothing = step.wrapper or (not words and step.command.after == ")")
        if not runs_nothing and not any(starts_with(words, prefix) for prefix in allowed):
            return step.text
    return None


def first_denied(script: Script, denied: Sequence[str]) -> str | None:
    prefixes = [prefix.split() for prefix in denied if prefix.strip()]
    return next((step.text for step in script.steps if any(_may_be(step, each) for each in prefixes)), None)


def _may_be(step: Step, prefix: Sequence[str]) -> bool:
    """Like `starts_with`, but not put off by a folder, an option in between, or a word that is unknown."""
    if _bare(step.program) != _bare(prefix[0]):
        return False
    # Short options count in any order or grouping: `rm -rf` is also `rm -f -r`.
    letters = {letter for word in step.arguments if _is_short_option(word.text) for letter in word.text}
    wanted = [word for word in prefix[1:] if not (_is_short_option(word) and set(word) <= letters)]
    after_option = False
    for word in step.arguments:
        if not wanted or not word.literal:
            return True
        if word.text == wanted[0]:
            del wanted[0]
        elif not (after_option or word.text.startswith("-") or wanted[0].startswith("-")):
            return False
        after_option = word.text.startswith("-")
    return not wanted


def _bare(program: str) -> str:
    """On macOS `RM` is `rm`, and on Windows so is `rm.exe`."""
    return program.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _is_short_option(word: str) -> bool:
    return word[:1] == "-" and word[1:].isalpha()


def changes_modes(script: Script) -> str | None:
    """The part of the script that runs `agent-modes` to change state, if any does."""
    hidden = first_unresolved(script) is not None
    if hidden and (found := re.search(_STATE_CHANGE, script.text)):
        return found[0]
    for step in script.steps:
        if _bare(step.program) in _OURSELVES:
            if not is_harmless_use_of_ours(step):
                return step.text
        elif not step.wrapper and step.program not in _QUOTERS:
            texts = [step.text, *(document.text for document in step.instructions)]
            if found := re.search(_STATE_CHANGE, "\n".join(texts)):
                return found[0]  # through a launcher, such as `uvx` or `python -m`
    return None


def is_harmless_use_of_ours(step: Step) -> bool:
    texts = [word.text for word in step.arguments]
    if step.program not in _OURSELVES or not texts or texts[1:] in (["-h"], ["--help"]):
        return step.program in _OURSELVES
    fixes = texts[0] == "check" and any(word.dynamic or word.text == "--fix" for word in step.arguments)
    return texts[0] in _HARMLESS and not fixes

"""The ways to write one option, so that a rule on any of them covers the others."""

import re
from collections.abc import Iterable

_RECURSIVE = {"-r": "--recursive", "-R": "--recursive"}
_FORCE = {"-f": "--force"}

# For a program or a subcommand of Git: each spelling, and the options that it stands for.
_MEANINGS = {
    "chmod": {"-R": "--recursive"},
    "chown": {"-R": "--recursive"},
    "cp": _RECURSIVE | _FORCE,
    "git add": _FORCE | {"-A": "--all"},
    "git branch": _FORCE | {"-d": "--delete", "-D": "--delete --force"},
    "git checkout": _FORCE,
    "git clean": _FORCE,
    "git commit": {"-n": "--no-verify", "-a": "--all"},
    "git push": _FORCE | {"-d": "--delete", "+": "--force", ":": "--delete", "--mirror": "--mirror --force"},
    "git tag": _FORCE | {"-d": "--delete"},
    "mv": _FORCE,
    "npm": {"-g": "--global"},
    "rm": _RECURSIVE | _FORCE,
}


def options_in(command: str, arguments: Iterable[str]) -> set[str]:
    """Return the options among the arguments, each in one spelling."""
    meanings = _MEANINGS.get(command, {})
    spellings: list[str] = []
    for text in arguments:
        if re.fullmatch("-[a-zA-Z]+", text):
            spellings += [f"-{letter}" for letter in text[1:]]
        elif text.startswith("-"):
            spellings += [text, text.partition("=")[0]]
        elif text[:1] in meanings:  # as in `git push origin +main`
            spellings.append(text[0])
    return {option for spelling in spellings for option in meanings.get(spelling, spelling).split()}


def is_among(option: str, given: set[str]) -> bool:
    """A long option may be cut short."""
    is_long = option.startswith("--") and "=" not in option
    return option in given or (is_long and any(len(each) > 2 and option.startswith(each) for each in given))

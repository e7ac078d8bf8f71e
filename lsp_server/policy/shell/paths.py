"""The paths that a script names, and those that it evidently writes to."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from lsp_server.model import limits
from lsp_server.policy.shell.parser import Word
from lsp_server.policy.shell.script import Script, Step

DEVICES = frozenset({"/dev/null", "/dev/stdout", "/dev/stderr"})

_MAX_FOLDERS = 16
_MAX_PATH = 4_096
# Variables that lead to protected files. Any file in our own folder is one, as `.roomodes` is.
_FOLDERS = {
    "HOME": "~",
    "XDG_CONFIG_HOME": "~/.config",
    "XDG_STATE_HOME": "~/.local/state",
    "AGENT_MODES_HOME": ".roomodes",
}
_PATH_LIKE = re.compile(r"[^\s'\"`=:;,|&<>(){}]+")

# Programs that change each file that they are given, and their options that take a value.
_CHANGE_ALL = {
    "mv": ("-S",),
    "rm": (),
    "shred": ("-n", "-s"),
    "tee": (),
    "touch": ("-d", "-r", "-t"),
    "truncate": ("-s", "-r"),
    "unlink": (),
}
_CHANGE_LAST = frozenset({"cp", "install", "ln"})
_OUTPUT_OPTION = {"curl": "-o", "sort": "-o", "wget": "-O"}
_IN_PLACE = {"sed": r"-[a-zA-Z]*i.*|--i.*", "perl": r"-[0-9alnpw]*i.*"}

# The folders that a step may run in, relative to where the script starts. None stands for an unknown one.
WorkingFolders = frozenset[str | None]


class Target(NamedTuple):
    path: str
    known: bool


def write_targets(script: Script) -> list[Target]:
    if not script.parsed:
        return [Target(script.text, known=False)]
    return [Target(step.text, known=False) for step in script.steps if not step.resolved] + [
        Target(joined(folder, word.text), word.literal and (folder is not None or _is_absolute(word.text)))
        for step, folders in with_folders(script.steps)
        for word in (*step.command.writes, *_changed_files(step))
        if word.text not in DEVICES
        for folder in sorted(folders, key=str)
    ]


def named_paths(script: Script) -> list[str]:
    """Whatever could be a path, also inside an option's value or a program's text.

    It stops at one more than the limit, so that the caller can tell.
    """
    found: dict[str, None] = {}
    for path in _possible_paths(script):
        found[path] = None
        if len(found) > limits.PATHS:
            break
    return list(found)


def _possible_paths(script: Script) -> Iterator[str]:
    if not script.parsed:
        yield from _path_like(script.text)
    for step, folders in with_folders(script.steps):
        command = step.command
        for word in (*command.assignments, *_without_mentions(step), *command.writes, *step.instructions):
            text = word.text if word.wildcard else re.sub(r"[*?]", "_", word.text)
            for path in (text[:_MAX_PATH], *_path_like(text)):
                yield from (joined(folder, path) for folder in sorted(folders, key=str))


def removed_paths(script: Script) -> list[str]:
    """What `rm` and `mv` take away, with all that is inside."""
    return [
        joined(folder, word.text)
        for step, folders in with_folders(script.steps)
        if step.program in ("rm", "mv")
        for word in operands(step.arguments, ())[: -1 if step.program == "mv" else None]
        for folder in sorted(folders, key=str)
    ]


def _path_like(text: str) -> list[str]:
    expanded = re.sub(r"\$\{?(\w+)\}?", lambda found: _FOLDERS.get(found[1], found[0]), text)
    return [path[:_MAX_PATH] for path in dict.fromkeys(_PATH_LIKE.findall(expanded))]


def _without_mentions(step: Step) -> Iterator[Word]:
    """A commit message may speak of a file without touching it, and a search may leave one out."""
    before = ["", ""]
    for word in step.command.words:
        is_message = step.program == "git" and before[1] in ("-m", "-am", "--message") and " " in word.text
        is_left_out = (
            step.program == "find" and before[0] in ("-not", "!") and before[1] in ("-path", "-name")
        )
        if not (is_message or is_left_out or word.text.startswith("--exclude")):
            yield word
        before = [before[1], word.text]


def _is_absolute(path: str) -> bool:
    return path.startswith(("/", "~"))


def joined(folder: str | None, path: str) -> str:
    return path if not folder or _is_absolute(path) else posixpath.join(folder, path)


def with_folders(steps: Sequence[Step]) -> Iterator[tuple[Step, WorkingFolders]]:
    """Follow `cd`. It is certain only along a chain of `&&`; past that, any earlier folder is possible."""
    loops = any(step.command.after == "do" for step in steps)
    possible: WorkingFolders = frozenset({""})
    if loops and any(step.program in ("cd", "pushd", "popd") for step in steps):
        possible |= {None}
    current = possible
    for step in steps:
        if step.command.after not in ("&&", "|", "wrapped"):
            current = possible
        yield step, current
        if step.program in ("cd", "pushd", "popd"):
            entered = frozenset(_entered(folder, step) for folder in current)
            current = entered if step.command.after in (";", "&&") else current | entered
            possible |= current
            if len(possible) > _MAX_FOLDERS:
                current = possible = frozenset({None})


def _entered(folder: str | None, step: Step) -> str | None:
    if step.program != "cd" or len(step.arguments) > 1:
        return None
    [target] = step.arguments or [Word("~")]
    if (
        not target.literal
        or target.text.startswith("-")
        or not (folder is not None or _is_absolute(target.text))
    ):
        return None
    return posixpath.normpath(joined(folder, target.text))


def _changed_files(step: Step) -> Sequence[Word]:
    program, arguments = step.program, step.arguments
    texts = [word.text for word in arguments]
    if program == "git" and texts[:1] in (["rm"], ["mv"]):
        program, arguments = texts[0], arguments[1:]
    if program in _OUTPUT_OPTION:
        return [
            word
            for before, word in pairwise(arguments)
            if before.text in (_OUTPUT_OPTION[program], "--output")
        ]
    if program in _CHANGE_ALL:
        return operands(arguments, _CHANGE_ALL[program])
    if program in _CHANGE_LAST:
        if any(re.match("-[a-zA-Z]*t|--t", text) for text in texts):
            return [Word(step.text, dynamic=True)]  # the destination is a folder, given as an option
        *sources, last = operands(arguments, ("-m", "-S")) or [Word("")]
        if last.text.endswith("/"):
            return [
                each._replace(
                    text=last.text + posixpath.basename(each.text), dynamic=each.dynamic or not last.literal
                )
                for each in sources
            ]
        return [last] if sources else []
    if program in _IN_PLACE and any(re.fullmatch(_IN_PLACE[program], text) for text in texts):
        script_options = [text for text in texts if re.fullmatch("-[a-hj-zE]*[ef]|--expression|--file", text)]
        attached = any(re.match("-[ef].|--(expression|file)=", text) for text in texts)
        files = [word for word in operands(arguments, script_options) if word.text]
        return files if script_options or attached else files[1:]
    if program == "dd":
        return [word._replace(text=word.text[3:]) for word in arguments if word.text.startswith("of=")]
    if program == "find" and "-delete" in texts:
        return [Word(step.text, dynamic=True)]
    return ()


def operands(arguments: Sequence[Word], valued: Sequence[str]) -> list[Word]:
    """The arguments that are no options. Each option in `valued` takes the next word."""
    found: list[Word] = []
    words = iter(arguments)
    for word in words:
        if word.text == "--":
            found.extend(words)
        elif word.text in valued:
            next(words, None)
        elif not word.text.startswith("-"):
            found.append(word)
    return found

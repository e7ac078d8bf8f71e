"""The steps of a script that destroy history, or remove all that a folder holds."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from lsp_server.policy.shell.command_lists import is_named_by
from lsp_server.policy.shell.folders import is_absolute, joined, with_folders
from lsp_server.policy.shell.programs import files, find
from lsp_server.policy.shell.programs.git import GitCall
from lsp_server.policy.shell.programs.options import Arguments, parse
from lsp_server.policy.shell.script import Script, Step, bare_name
from lsp_server.policy.shell.syntax.words import Word

_REVISION = r".*([~^]|@\{).*|[0-9a-f]{7,64}|(origin|upstream|refs)/.+|main|master|\w+_HEAD"
_TOP = r"(\$\(|`)git rev-parse --show-toplevel[)`]"
_EVERY_NAME = r"\*+|\{(.*,)?\*(,.*)?\}|\{[.,]+\}\*"


def _given(*options: str) -> Callable[[Arguments], bool]:
    return lambda given: given.has(*options)


def _action(*actions: str) -> Callable[[Arguments], bool]:
    return lambda given: any(text in actions for text in given.texts[:1])


def _push(given: Arguments) -> bool:
    options = ("-d", "-f", "--delete", "--force", "--force-with-lease", "--mirror", "--prune")
    is_forced = given.has(*options) or any(text.startswith(("+", ":")) for text in given.texts)
    return is_forced and not given.has("-n", "--dry-run")


def _reset(given: Arguments) -> bool:
    """Whether it moves the branch. With paths, or to `HEAD`, it does not."""
    if len(given.operands) != 1 or given.separated or given.texts[0] in ("HEAD", "@"):
        return False
    has_mode = given.has("--hard", "--keep", "--merge", "--mixed", "--soft")
    return has_mode or re.fullmatch(_REVISION, given.texts[0]) is not None


_DESTROYS_HISTORY: dict[str, Callable[[Arguments], bool]] = {
    "branch": _given("-C", "-D", "-f", "-M", "--force"),
    "checkout": _given("-B"),
    "commit": _given("--amend"),
    "filter-branch": lambda given: True,
    "filter-repo": lambda given: not given.has("--analyze", "--dry-run"),
    "gc": _given("--prune"),
    "prune": lambda given: not given.has("-n", "--dry-run"),
    "push": _push,
    "rebase": lambda given: not given.has("--abort", "--continue", "--quit", "--show-current-patch"),
    "reflog": _action("delete", "drop", "expire"),
    "reset": _reset,
    "stash": _action("clear", "drop"),
    "switch": _given("-C", "--force-create"),
    "tag": _given("-d", "-f", "--delete", "--force"),
    "update-ref": lambda given: True,
}


def first_destroying_history(script: Script, allowed: Sequence[str]) -> Step | None:
    """Return the first step that rewrites or drops commits, unless an entry of `allowed` names just that."""
    # With a revision after it, `git reset` destroys history too. A bare `git` or `git push` does not.
    naming = [entry for entry in allowed if _destroys_history([*map(Word, entry.split()), Word("HEAD~")])]
    for step in script.all_steps:
        if _destroys_history(step.command.words) and not any(is_named_by(step, entry) for entry in naming):
            return step
    return None


def _destroys_history(words: Sequence[Word]) -> bool:
    if not words or bare_name(words[0].text) != "git":
        return False
    call = GitCall.of(words[1:])
    destroys = _DESTROYS_HISTORY.get(call.subcommand.text)
    return destroys is not None and destroys(call.given) and not call.given.has("-h", "--help")


def emptied(script: Script, exists: Callable[[str], bool], top: str) -> Iterator[Word]:
    """Yield each path that is removed with all that it holds, or is emptied. `top` is the checkout's root."""
    for step, folders in with_folders(script.all_steps, exists):
        for word in _removed(step):
            if re.match(_TOP, word.text):
                word = Word(re.sub(_TOP, lambda _: top, word.text), wildcard=word.wildcard)
            elif word.dynamic:
                continue
            parent, name = posixpath.split(word.text.rstrip("/"))
            if word.wildcard and re.fullmatch(_EVERY_NAME, name):
                word = word._replace(text=posixpath.join(parent or ".", ""))
            for folder in folders:
                if folder is not None or is_absolute(word.text):
                    yield word._replace(text=joined(folder, word.text))


def _removed(step: Step) -> list[Word]:
    program = bare_name(step.program)
    if program == "find":
        removes = any(word.text == "rm" for action in find.actions(step.arguments) for word in action[:1])
        if (removes or find.deletes(step.arguments)) and find.selects_all(step.arguments):
            return list(find.starts(step.arguments)) or [Word(".")]
    if program not in files.REMOVE_EACH or program in ("rmdir", "unlink"):
        return []
    given = parse(step.arguments)
    return given.operands if program != "rm" or given.has("-r", "-R", "--recursive") else []

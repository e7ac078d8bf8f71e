"""The folder that each step of a script runs in."""

import posixpath
from collections.abc import Callable, Iterator, Sequence

from lsp_server.policy.shell.programs.toolchains import project_folders
from lsp_server.policy.shell.script import Step, bare_name
from lsp_server.policy.shell.syntax.words import Word

_MAX_FOLDERS = 16

# The folders that a step may run in, relative to where the script starts. None stands for an unknown one.
WorkingFolders = frozenset[str | None]


def is_absolute(path: str) -> bool:
    return path.startswith(("/", "~"))


def joined(folder: str | None, path: str) -> str:
    return path if not folder or is_absolute(path) else posixpath.join(folder, path)


def with_folders(
    steps: Sequence[Step], exists: Callable[[str], bool] = lambda folder: False
) -> Iterator[tuple[Step, list[str | None]]]:
    """Follow `cd`. It surely works along a chain of `&&`, or into a folder that `exists`.

    After any other `cd`, each earlier folder is possible too. One in a subshell ends with it.
    """
    loops = any(step.command.after == "do" for step in steps)
    possible: WorkingFolders = frozenset({""})
    if loops and any(step.program in ("cd", "pushd", "popd") for step in steps):
        possible |= {None}
    current = possible
    outside: list[tuple[WorkingFolders, WorkingFolders]] = []  # as they were before each open subshell
    for step in steps:
        while len(outside) > step.subshells:
            current, possible = outside.pop()
        while len(outside) < step.subshells:
            outside.append((current, possible))
        if step.command.after not in ("&&", "|", "wrapped"):
            current = possible
        folders = {entered(each, step.folder) for each in current} if step.folder else current
        yield step, sorted(folders, key=str)
        if step.program in ("cd", "pushd", "popd"):
            reached = frozenset(_after_cd(folder, step) for folder in current)
            current = reached if step.command.after in (";", "&&") else current | reached
            always_runs = step.command.is_in_main_shell and step.command.after == ";"
            if always_runs and all(folder and exists(folder) for folder in reached):
                possible = frozenset()
            possible |= current
            if len(possible) > _MAX_FOLDERS:
                current = possible = frozenset({None})


def entered(folder: str | None, *targets: Word) -> str | None:
    """Return where one is after entering each of `targets` in turn."""
    for target in targets:
        is_known = target.literal and (folder is not None or is_absolute(target.text))
        folder = posixpath.normpath(joined(folder, target.text)) if is_known else None
    return folder


def worked_in(step: Step, folder: str | None) -> list[str]:
    """Return the known folders that a step works in, given the one that it starts in."""
    if call := step.git_call:
        found = [entered(folder, *call.folders)]
    else:  # it may use the folder that it starts in as well, as `uv run --project` does
        found = [folder, entered(folder, *project_folders(bare_name(step.program), step.arguments))]
    return [each for each in found if each is not None]


def _after_cd(folder: str | None, step: Step) -> str | None:
    if step.program != "cd" or len(step.arguments) > 1:
        return None
    [target] = step.arguments or [Word("~")]
    return None if target.text.startswith("-") else entered(folder, target)
